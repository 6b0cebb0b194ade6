import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from skillhub.chat.models import Chat, Project
from skillhub.connectors.models import ChatModel
from skillhub.core.fields import ExactJSON
from skillhub.shortcuts.schedules import Schedule

PLACEHOLDER = "{input}"


class Shortcut(models.Model):
    """A saved prompt, with the settings of the chat that each run starts."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=100)
    prompt = models.TextField()
    default_input = models.TextField(blank=True)
    tools = models.BooleanField(null=True)  # None: as the project has it.
    # These ids outlast what they name, so that a run fails rather than going to another model or wider skills.
    model = models.ForeignKey(
        ChatModel, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    project = models.ForeignKey(
        Project, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    agent_id = models.BigIntegerField(null=True)
    pinned = ExactJSON(default=list)

    timing = ExactJSON(default=dict)  # A `Schedule`, or empty.
    paused = models.BooleanField(default=False)
    next_at = models.DateTimeField(null=True, db_index=True)  # None unless a run is to come.
    zone = models.CharField(max_length=64, blank=True)  # The one that `next_at` was worked out in.
    failures = models.PositiveSmallIntegerField(default=0)  # Of scheduled runs, in a row.

    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = [Lower("name"), "pk"]
        constraints = [
            models.UniqueConstraint(
                "owner", Lower("name"), condition=models.Q(deleted_at=None), name="one_shortcut_a_name"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("shortcuts:show", args=[self.pk])

    @property
    def schedule(self) -> Schedule | None:
        return Schedule.model_validate(self.timing) if self.timing else None

    @property
    def takes_input(self) -> bool:
        return PLACEHOLDER in self.prompt


class Cause(models.TextChoices):
    BUTTON = "button", _("By hand")
    LINK = "link", _("From a link")
    API = "api", _("From the API")
    SCHEDULE = "schedule", _("On schedule")


class State(models.TextChoices):
    RUNNING = "running", _("Running")
    WAITING = "waiting", _("Waits for you")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    STOPPED = "stopped", _("Stopped")
    SKIPPED = "skipped", _("Skipped")


OPEN = (State.RUNNING, State.WAITING)


class Run(models.Model):
    """It follows the first message of its chat. The input and the answer are only there."""

    shortcut = models.ForeignKey(Shortcut, models.CASCADE, related_name="runs", db_index=False)
    chat = models.OneToOneField(Chat, models.SET_NULL, null=True, related_name="run")
    cause = models.CharField(max_length=8, choices=Cause)
    request_id = models.UUIDField(null=True)  # So that asking again after a lost reply starts nothing.
    state = models.CharField(max_length=7, choices=State, default=State.RUNNING, db_index=True)
    error = models.TextField(blank=True)
    times = models.PositiveIntegerField(default=1)  # Skipped runs that follow each other share a row.
    seen = models.PositiveBigIntegerField(default=0)  # The chat's revision that `state` was read at.
    told_step = models.PositiveIntegerField(default=0)  # The last step whose waiting calls the user was told of.
    due_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["shortcut", "request_id"], name="one_run_a_request")]

    @property
    def was_late(self) -> bool:
        return bool(self.due_at and (self.created_at - self.due_at).total_seconds() > 120)
