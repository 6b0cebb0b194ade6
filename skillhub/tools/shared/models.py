from django.conf import settings
from django.db import models

from skillhub.core.fields import EncryptedText, ExactJSON
from skillhub.teams.models import Team

PREFIX = "shared:"


class FrozenTool(models.Model):
    """A team's copy of someone's tool. It never changes, holds no secret, and does not know who wrote it."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=5)  # "http", "shell" or "mcp".
    definition = ExactJSON()
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "digest"], name="frozen_once")]


class SlotValue(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")  # None: for all.
    slot = models.CharField(max_length=24)  # `Slot.id`, which covers the origin.
    # Set if it was copied from the user's own tool of this name. They may hold two keys for one service.
    only_for = models.CharField(max_length=64, blank=True)
    origin = models.CharField(max_length=300)
    label = models.TextField()
    value = EncryptedText()
    set_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    set_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["origin", "label", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["team", "user", "slot", "only_for"], name="one_own_value"),
            models.UniqueConstraint(fields=["team", "slot"], condition=models.Q(user=None), name="one_team_secret"),
        ]
