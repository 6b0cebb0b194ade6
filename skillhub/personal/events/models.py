from django.conf import settings
from django.db import models


class StoredEvent(models.Model):
    """An event, or a series with its exceptions. All else is worked out from `text`, for speed."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=32)  # From the UID.
    revision = models.PositiveIntegerField(default=1)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    series = models.TextField()  # A `series.Series`, as JSON.
    words = models.TextField()
    text = models.TextField()  # Its VEVENTs.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="one_event_a_uid")]
        indexes = [models.Index(fields=["user", "ends_at", "starts_at"], name="events_in_time")]


class DeletedEvent(models.Model):
    """Kept for Undo, whichever calendar it was in."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    event_id = models.TextField()
    text = models.TextField()
    deleted_at = models.DateTimeField(auto_now_add=True)
