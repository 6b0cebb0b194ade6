from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from skillhub.core.fields import EncryptedText


class Purpose(models.TextChoices):
    EVENTS = "events", _("Calendar")
    REMINDERS = "reminders", _("Reminders")
    CONTACTS = "contacts", _("Contacts")


class Account(models.Model):
    """A user's account at a CalDAV or CardDAV server."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    preset = models.CharField(max_length=16)
    address = models.CharField(max_length=2000)
    username = models.CharField(max_length=300)
    password = EncryptedText()
    connected_at = models.DateTimeField()  # Changes with the password, which SQL cannot compare.
    is_refused = models.BooleanField(default=False)
    last_used_at = models.DateTimeField(null=True)


class Place(models.Model):
    """A collection that the server listed. A calendar that also holds tasks has two rows."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="places")
    purpose = models.CharField(max_length=16, choices=Purpose)
    url = models.TextField()  # Ends with a slash.
    name = models.CharField(max_length=200)
    is_chosen = models.BooleanField(default=False)  # Instead of Skillhub's own store.

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["account", "purpose"], condition=models.Q(is_chosen=True), name="one_place_per_purpose"
            )
        ]
