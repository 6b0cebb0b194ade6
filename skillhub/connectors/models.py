import uuid

from django.conf import settings
from django.db import models
from django.utils.translation import gettext as _

from skillhub.core.fields import EncryptedText, ExactJSON


class ChatModel(models.Model):
    """A model that chats can use."""

    class Source(models.TextChoices):
        SERVER = "server"
        BUILT_IN = "built_in"  # `name` is a file in the models folder.
        ENVIRONMENT = "environment"  # `name` may be empty: the first model that the server lists.

    class Api(models.TextChoices):
        CHAT = "chat", "OpenAI-compatible"
        RESPONSES = "responses", "OpenAI Responses"
        ANTHROPIC = "anthropic", "Anthropic"

    source = models.CharField(max_length=16, choices=Source, default=Source.SERVER)
    name = models.CharField(max_length=300, blank=True)
    url = models.CharField(max_length=2000, blank=True)
    api = models.CharField(max_length=16, choices=Api, default=Api.CHAT)
    key = EncryptedText(blank=True)
    window = models.PositiveIntegerField(null=True, blank=True)
    sees_images = models.BooleanField(null=True, blank=True)  # Unset: images are sent until the server refuses one.
    may_see_private = models.BooleanField(default=True)
    options = ExactJSON(default=dict, blank=True)
    made_default_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        # The first is the default.
        ordering = [models.F("made_default_at").desc(nulls_last=True), "pk"]
        constraints = [models.UniqueConstraint(fields=["source", "url", "name"], name="one_row_per_model")]

    def __str__(self) -> str:
        return self.name.removesuffix(".gguf") or _("Server's default model")


class Download(models.Model):
    """The built-in model on its way. The row goes when the file is whole."""

    path = models.CharField(max_length=500, unique=True)  # owner/repository/file
    size = models.PositiveBigIntegerField(default=0)
    received = models.PositiveBigIntegerField(default=0)
    error = models.TextField(blank=True)
    worker = models.UUIDField(null=True)
    touched_at = models.DateTimeField()

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]


class OAuthClient(models.Model):
    """This installation as the administrator registered it with a provider."""

    provider = models.CharField(max_length=32, primary_key=True)
    client_id = models.CharField(max_length=300)
    secret = EncryptedText(blank=True)  # Empty for a public client.
    tenant = models.CharField(max_length=253, blank=True)
    refusal = models.TextField(blank=True)  # What the provider said against it, until it is next accepted.


class Grant(models.Model):
    """What one user has allowed Skillhub to do in their account at a provider."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    client = models.ForeignKey(OAuthClient, models.CASCADE, related_name="grants")
    issued_to = models.CharField(max_length=300)  # The tokens work with this client id only.
    subject = models.TextField()  # The provider's own id of the account. Its address can change.
    account = models.TextField()
    scopes = ExactJSON(default=list)  # In short form, with the narrower ones that they include.
    access_token = EncryptedText()
    refresh_token = EncryptedText(blank=True)
    expires_at = models.DateTimeField()
    edition = models.UUIDField(default=uuid.uuid4)  # Changes with the tokens, which SQL cannot compare.
    refreshing_until = models.DateTimeField(null=True)
    has_ended = models.BooleanField(default=False)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "client"], name="one_grant_per_provider")]


class ConsentRequest(models.Model):
    """A visit to a provider's consent page. In the session, two tabs would overwrite each other's, or both use one."""

    state = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    client = models.ForeignKey(OAuthClient, models.CASCADE, related_name="+")
    browser = models.CharField(max_length=64)  # A digest of the session's key.
    scopes = ExactJSON(default=list)
    redirect_uri = models.TextField()
    next_path = models.TextField()
    memory = EncryptedText()  # What social-auth keeps between the two legs, as JSON: the PKCE verifier is in it.
    expires_at = models.DateTimeField()
