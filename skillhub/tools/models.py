from django.conf import settings
from django.db import models

from skillhub.core.fields import EncryptedText, ExactJSON

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


class CustomTool(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=64)
    key = models.CharField(max_length=64)  # The name as skills match it.
    description = models.TextField(max_length=4000, blank=True)
    method = models.CharField(max_length=6, choices=[(method, method) for method in METHODS])
    # Services put keys in paths and queries, so all but the origin is a secret.
    url = EncryptedText()
    origin = models.CharField(max_length=300)
    headers = EncryptedText(blank=True)  # One "Name: value" a line.
    parameters = ExactJSON()
    risky = models.BooleanField()
    reads_private = models.BooleanField(default=True)
    returns_outside = models.BooleanField(default=True)
    sends_out = models.BooleanField(default=True)
    version = models.PositiveIntegerField(default=1)
    deleted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["key"]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "key"], condition=models.Q(deleted_at=None), name="one_tool_a_name"
            )
        ]


class KeptPage(models.Model):
    """The text of a reply to `http_fetch`, to read on in."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    # Digests of the request, before and after its redirects. A model may read on under either address.
    asked = models.CharField(max_length=64)
    reached = models.CharField(max_length=64)
    text = EncryptedText()
    fetched_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class ApiDocument(models.Model):
    """An OpenAPI document, read and waiting for its owner to choose operations."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    title = models.CharField(max_length=200)
    prefix = models.CharField(max_length=20, blank=True)  # For its tools' names.
    catalogue = EncryptedText()  # JSON. A relative server address takes on the document's own, which may hold a key.
    last_imported = models.JSONField(default=list)  # Ids of tools, for Undo.
    read_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
