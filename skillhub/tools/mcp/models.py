from django.conf import settings
from django.db import models
from django.utils.translation import gettext_noop

from skillhub.core.fields import EncryptedText, ExactJSON

# All are on until the user says otherwise, whatever the server claims.
SWITCHES = {
    "risky": gettext_noop("Ask first"),
    "writes": gettext_noop("It may change things"),
    "reads_private": gettext_noop("Its results may be private"),
    "returns_outside": gettext_noop("Its results may hold text by strangers"),
    "sends_out": gettext_noop("Its arguments leave your own systems"),
}


class Server(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="mcp_servers")
    name = models.CharField(max_length=40)
    url = EncryptedText()  # Servers put keys in paths and queries, so all but the origin is a secret.
    origin = models.CharField(max_length=300)
    headers = EncryptedText(blank=True)  # One "Name: value" a line.
    client_id = EncryptedText(blank=True)
    client_secret = EncryptedText(blank=True)
    issuer = models.TextField(blank=True)  # The only sign-in service that the client above is sent to.
    callback = models.TextField(blank=True)  # The address to register that client with.
    uses_oauth = models.BooleanField(default=False)
    turned_away = models.BooleanField(default=False)
    challenge = EncryptedText(blank=True)  # What it asked for when it turned us away, such as more scopes.
    awaited = models.CharField(max_length=64, blank=True)  # A digest of the sign-in under way and its browser.
    # Rises with each change of address or credentials, so that a late answer to the old ones is ignored.
    revision = models.PositiveIntegerField(default=1)
    protocol = models.CharField(max_length=20, default="auto")  # Knowing it saves each call a round trip.
    problem = models.TextField(blank=True)
    listed_at = models.DateTimeField(null=True, blank=True)
    deleted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "name"], condition=models.Q(deleted_at=None), name="one_mcp_server_a_name"
            )
        ]

    @property
    def header_refused(self) -> bool:
        return self.turned_away and bool(self.headers) and not self.uses_oauth

    def unless_changed(self) -> "models.QuerySet[Server]":
        return Server.objects.filter(pk=self.pk, revision=self.revision)


class RemoteTool(models.Model):
    server = models.ForeignKey(Server, models.CASCADE, related_name="tools")
    remote_name = ExactJSON()  # Any text at all, NUL included.
    name = models.CharField(max_length=64)
    key = models.CharField(max_length=64)  # The name as skills match it.
    seen = ExactJSON()  # The definition that the server last gave. The model never reads it.
    seen_digest = models.CharField(max_length=64)
    problem = models.TextField(blank=True)  # Why that definition cannot be used.
    accepted = ExactJSON(default=dict)
    accepted_digest = models.CharField(max_length=64, blank=True)
    gone = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=1)
    risky = models.BooleanField(default=True)
    writes = models.BooleanField(default=True)
    reads_private = models.BooleanField(default=True)
    returns_outside = models.BooleanField(default=True)
    sends_out = models.BooleanField(default=True)

    class Meta:
        ordering = ["key"]

    @property
    def is_reviewed(self) -> bool:
        return self.seen_digest == self.accepted_digest


class OAuthRecord(models.Model):
    """Tokens, a registered client or a sign-in under way, in the SDK's own form."""

    server = models.ForeignKey(Server, models.CASCADE, related_name="oauth_records")
    key = models.CharField(max_length=128)
    value = EncryptedText()
    digest = models.CharField(max_length=64)  # Of the value, which encrypts differently each time.
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["server", "key"], name="one_oauth_record_a_key")]
