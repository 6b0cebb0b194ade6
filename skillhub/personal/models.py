from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class Kind(models.TextChoices):
    """A kind of personal data, or a part of the user's device."""

    CALENDAR = "calendar", _("Calendar")
    REMINDERS = "reminders", _("Reminders")
    CONTACTS = "contacts", _("Contacts")
    HEALTH = "health", _("Health")
    CLIPBOARD = "clipboard", _("Clipboard")
    LOCATION = "location", _("Location")
    NOTIFICATIONS = "notifications", _("Notifications")
    PHOTOS = "photos", _("Photos")


class Permission(models.Model):
    """The user lets skills use one kind. Switching a skill on does not give it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    granted_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "kind"], name="permitted_once")]
