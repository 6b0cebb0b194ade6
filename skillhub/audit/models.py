from django.conf import settings
from django.db import models
from django.utils import timezone


class Event(models.Model):
    """It names things rather than pointing at them, so that it outlasts them. It holds nothing private."""

    at = models.DateTimeField(default=timezone.now)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, db_index=False)
    kind = models.CharField(max_length=20)  # Such as "call" or "skill".
    action = models.CharField(max_length=40)  # Such as "approved".
    what = models.CharField(max_length=300, blank=True)
    outcome = models.CharField(max_length=20, blank=True)
    team_id = models.BigIntegerField(null=True)
    skill_id = models.BigIntegerField(null=True)
    skill_name = models.CharField(max_length=200, blank=True)
    skill_version = models.PositiveIntegerField(null=True)
    call_id = models.UUIDField(null=True)  # Its arguments and result stay with the chat, and go with it.

    class Meta:
        indexes = [
            models.Index(fields=[*columns, "-id"], name=f"events_by_{'_'.join(columns)}")
            for columns in (["user"], ["user", "kind"], ["team_id"], ["skill_id"], ["kind"], ["outcome"], ["what"])
        ] + [models.Index(fields=["at"], name="events_by_time")]


class SkillUse(models.Model):
    """A day's counts, so that a chart reads no events."""

    skill_id = models.BigIntegerField()
    day = models.DateField()
    uses = models.PositiveIntegerField(default=0)
    denials = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["skill_id", "day"], name="one_count_a_day")]
