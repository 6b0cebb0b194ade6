from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce
from django.utils.translation import gettext_lazy as _


class Purpose(models.TextChoices):
    CHAT = "chat", _("Chats and shortcuts")
    DRAFT = "draft", _("Drafts of skills")
    EXAMPLES = "examples", _("Suggested examples")
    TEST = "test", _("Tests of skills")


class Use(models.Model):
    """What one user asked of one model on one day, in UTC. It points at no chat and no model, so it outlasts both."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, related_name="+")
    day = models.DateField(db_index=True)
    model = models.CharField(max_length=300)
    purpose = models.CharField(max_length=16, choices=Purpose)
    calls = models.PositiveBigIntegerField()
    input = models.PositiveBigIntegerField()
    output = models.PositiveBigIntegerField()
    estimated = models.PositiveBigIntegerField()  # That part of the two which no provider counted.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "day", "model", "purpose"], name="one_use_a_day")]


class Period(models.TextChoices):
    DAY = "day"
    MONTH = "month"


class Limit(models.Model):
    """A user's own, or with no user the default for all who have none."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    tokens = models.PositiveBigIntegerField(null=True)  # None: as many as they like.
    period = models.CharField(max_length=8, choices=Period)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Coalesce("user", 0, output_field=models.BigIntegerField()), name="one_default_limit"
            )
        ]
