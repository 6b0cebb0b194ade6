import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from skillhub.connectors.models import ChatModel
from skillhub.core.fields import ExactJSON
from skillhub.library.models import Draft, Skill, SkillVersion


class State(models.TextChoices):
    QUEUED = "queued", _("Waiting to start")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    CANCELLED = "cancelled", _("Cancelled")
    FAILED = "failed", _("Could not finish")


WORKING = (State.QUEUED, State.RUNNING)


class Run(models.Model):
    """A user's own, or else that of a proposal, which its team sees."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)
    proposed = models.ForeignKey(SkillVersion, models.CASCADE, null=True, related_name="+")
    skill = models.ForeignKey(Skill, models.CASCADE, null=True, related_name="+")
    draft = models.ForeignKey(Draft, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=200)
    repeats = models.PositiveSmallIntegerField(default=1)
    triggers_only = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    worker = models.UUIDField(null=True)
    lost_workers = models.PositiveSmallIntegerField(default=0)
    touched_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)
    problem = models.TextField(blank=True)  # Why it could not finish.

    total = models.PositiveIntegerField(null=True)  # How many results it will have, once its items are there.
    broken = ExactJSON(default=list)  # What is wrong with the files of cases.
    taken = ExactJSON(default=list)  # Other skills' messages, as `triggering.Taken` has them.
    neighbours_tried = models.PositiveIntegerField(default=0)
    passed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.CheckConstraint(condition=models.Q(owner=None) ^ models.Q(proposed=None), name="own_or_proposed"),
            models.UniqueConstraint(
                fields=["proposed"], condition=models.Q(state__in=["queued", "running"]), name="one_run_a_proposal"
            ),
        ]

    @property
    def is_working(self) -> bool:
        return self.state in WORKING

    @property
    def path(self) -> str:
        return f"/tests/{self.pk}"


class Side(models.Model):
    """What the cases are run on. The first side is under test and has the cases; a second is to compare with."""

    class Kind(models.TextChoices):
        VERSION = "version"
        DRAFT = "draft"
        WITHOUT = "without"

    run = models.ForeignKey(Run, models.CASCADE, related_name="sides")
    kind = models.CharField(max_length=8, choices=Kind)
    version = models.ForeignKey(SkillVersion, models.CASCADE, null=True, related_name="+")
    number = models.PositiveIntegerField(default=0)  # The version's.
    text = models.TextField(blank=True)  # These two are the draft's, as it was when the run began.
    manifest = ExactJSON(default=dict)
    model = models.ForeignKey(ChatModel, models.SET_NULL, null=True, related_name="+")
    model_name = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["pk"]

    @property
    def title(self) -> str:
        if self.kind == self.Kind.VERSION:
            return gettext("Version %(number)d") % {"number": self.number} if self.number else gettext("Proposed")
        return gettext("Draft") if self.kind == self.Kind.DRAFT else gettext("Without the skill")


class Change(models.TextChoices):
    """What a proposal did to a case."""

    ADDED = "added", _("New")
    CHANGED = "changed", _("Changed")
    FORMER = "former", _("Before the change")
    REMOVED = "removed", _("Removed")


GONE = (Change.FORMER, Change.REMOVED)  # These are run to be seen, and need not pass.


class Item(models.Model):
    """A case, as it was when the run began."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="items", db_index=False)
    number = models.PositiveIntegerField()
    title = models.CharField(max_length=200)
    path = models.TextField(blank=True)  # Empty for an example.
    change = models.CharField(max_length=8, choices=Change, blank=True)
    should_trigger = models.BooleanField(null=True)
    needs_model = models.BooleanField()
    case = ExactJSON()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_item_a_number")]


class Verdict(models.TextChoices):
    PASSED = "passed", _("Passed")
    FAILED = "failed", _("Failed")
    ERROR = "error", _("Could not be checked")


class Result(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="results", db_index=False)
    side = models.ForeignKey(Side, models.CASCADE, related_name="results")
    repeat = models.PositiveSmallIntegerField()
    verdict = models.CharField(max_length=6, choices=Verdict)
    findings = ExactJSON(default=list)  # As `grading.Finding`.
    transcript = ExactJSON(default=list)  # As `rehearsal.Transcript.shown` gives it.

    class Meta:
        ordering = ["repeat"]
        constraints = [models.UniqueConstraint(fields=["item", "side", "repeat"], name="one_result_a_repeat")]
