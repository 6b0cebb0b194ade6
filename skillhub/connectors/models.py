from django.db import models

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
    options = ExactJSON(default=dict, blank=True)
    made_default_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        # The first is the default.
        ordering = [models.F("made_default_at").desc(nulls_last=True), "pk"]
        constraints = [models.UniqueConstraint(fields=["source", "url", "name"], name="one_row_per_model")]

    def __str__(self) -> str:
        return self.name.removesuffix(".gguf") or "Server's default model"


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
