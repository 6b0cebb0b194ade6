from datetime import date

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from skillhub.connectors.dav.models import Place


class Reminder(models.Model):
    """One VTODO. On a CalDAV list it is a copy of the server's, so that it rings like any other."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="reminders")
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="+", db_index=False)
    name = models.CharField(max_length=500)  # On a server, its file's name. Otherwise the digest of its UID.
    etag = models.TextField(blank=True)
    text = models.TextField()
    text_before_done = models.TextField(blank=True)  # For taking back the completion of one that repeats.
    changed_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True)
    rings_at = models.DateTimeField(null=True)
    is_snoozed = models.BooleanField(default=False)

    # What the text says, for lists.
    title = models.TextField()
    notes = models.TextField(blank=True)
    due_at = models.DateTimeField(null=True)
    due_day = models.DateField(null=True)  # If it has no time of day.
    rule = models.TextField(blank=True)
    is_done = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["rings_at"], condition=Q(rings_at__isnull=False), name="reminders_to_ring")]
        constraints = [
            models.UniqueConstraint(fields=["place", "name"], name="one_copy_of_a_task"),
            models.UniqueConstraint(fields=["user", "name"], condition=Q(place=None), name="one_reminder_per_uid"),
        ]

    @property
    def due(self) -> date | None:
        return self.due_day or self.due_at


class ListCopy(models.Model):
    """How the copy of a CalDAV list stands."""

    place = models.OneToOneField(Place, models.CASCADE, primary_key=True, related_name="task_copy")
    read_at = models.DateTimeField(null=True)
    next_at = models.DateTimeField(default=timezone.now)
    problem = models.CharField(max_length=500, blank=True)
