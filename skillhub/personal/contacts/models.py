from django.conf import settings
from django.db import models

from skillhub.connectors.dav.models import Place


class Contact(models.Model):
    """One of Skillhub's own, or the copy of one in a CardDAV address book. `card` is the truth; the rest finds it."""

    id = models.UUIDField(primary_key=True)  # From the owner, the place and the file's name.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="+")
    deleted_at = models.DateTimeField(null=True)
    is_listed = models.BooleanField(default=True)  # A server's groups and unreadable cards are not.
    order = models.CharField(max_length=100)
    name_key = models.TextField()
    names = models.TextField()
    numbers = models.TextField()  # These two have a line for each, and a line break at both ends.
    emails = models.TextField()
    words = models.TextField()
    file_name = models.TextField()
    etag = models.TextField()  # Empty until the server's is known.
    uid = models.TextField()
    source = models.CharField(max_length=32)  # A digest of the card that it was last imported from.
    card = models.TextField()  # Last, so that SQLite reads no photo in a search.

    class Meta:
        indexes = [
            models.Index(fields=["owner", "place", "deleted_at", "is_listed", "order", "id"], name="contacts_in_order")
        ]


class Copy(models.Model):
    """The state of an address book when all of it had last been copied."""

    place = models.OneToOneField(Place, models.CASCADE, primary_key=True, related_name="+")
    version = models.TextField()
