import uuid

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from skillhub.connectors.models import ChatModel
from skillhub.core.fields import ExactJSON
from skillhub.library.models import Draft, Skill, SkillVersion


class Overrides(models.Model):
    """What a project or a chat chooses for itself. `inheritance.resolve` says what then applies."""

    tools = models.BooleanField(null=True)
    # The id outlasts the agent. Without it, the chat would get all the user's skills unasked.
    agent = models.ForeignKey(
        Skill, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )
    pinned = ExactJSON(default=list)  # Skill ids. Access is checked on each use.
    skills_off = ExactJSON(default=list)

    class Meta:
        abstract = True


class Project(Overrides):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = [Lower("name"), "pk"]
        constraints = [
            models.UniqueConstraint(
                "owner", Lower("name"), condition=models.Q(deleted_at=None), name="one_project_a_name"
            )
        ]


class Chat(Overrides):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    title = models.CharField(max_length=200, blank=True)
    model = models.ForeignKey(ChatModel, models.SET_NULL, null=True)
    model_name = models.CharField(max_length=300, blank=True)  # Outlasts the model, to show that there was one.
    draft = models.ForeignKey(Draft, models.CASCADE, null=True)  # In an editor's try-it chat, the only skill.
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="chats")
    no_agent = models.BooleanField(default=False)  # Not even its project's.
    # The marks that results leave. They outlast trimming and edits, since the model may have repeated the text.
    private_origins = ExactJSON(default=list)
    holds_outside_text = models.BooleanField(default=False)
    revision = models.PositiveBigIntegerField(default=0)
    indexed = models.PositiveBigIntegerField(default=0)  # The revision that search has read.
    used_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["owner", "-used_at"], name="recent_chats"),
            models.Index(fields=["owner", "-used_at"], condition=models.Q(project__isnull=False), name="project_chats"),
            models.Index(fields=["owner"], condition=models.Q(indexed__lt=models.F("revision")), name="unread_chats"),
        ]


class TurnState(models.TextChoices):
    RUNNABLE = "runnable"
    LEASED = "leased"
    WAITING = "waiting"
    ENDED = "ended"


class Outcome(models.TextChoices):
    DONE = "done"
    STOPPED = "stopped"
    FAILED = "failed"
    INTERRUPTED = "interrupted"


class Turn(models.Model):
    """A user's message, and the work of answering it."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="turns")
    text = models.TextField()
    attachments = ExactJSON(default=list)  # As `files.attachments` describes them.
    request_id = models.UUIDField(null=True)  # From the page, so that sending again after a lost reply adds nothing.
    model = models.ForeignKey(ChatModel, models.SET_NULL, null=True)
    skills = ExactJSON(default=list)  # Each {id, name, reason, arguments}.
    runners_up = ExactJSON(default=list)  # Skill ids.
    scores = ExactJSON(default=list)  # The router's best matches, each [skill id, score].
    routed = models.BooleanField(default=False)  # The router had a say, so the user can overrule it.
    chosen = models.BigIntegerField(null=True)  # The skill that they overruled it with. 0: no skill.
    notice = models.TextField(blank=True)
    forgets = models.BooleanField(default=False)  # Earlier messages did not fit the model's window.

    state = models.CharField(max_length=8, choices=TurnState, default=TurnState.RUNNABLE)
    step = models.PositiveIntegerField(default=1)  # The number of the step being written. Never used twice.
    draft = models.TextField(blank=True)  # That step's text so far.
    lease = models.UUIDField(null=True)
    due_at = models.DateTimeField(null=True, db_index=True)  # When the sweep steps in.
    stop_requested = models.BooleanField(default=False)
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True)
    error = models.TextField(blank=True)

    replaced = models.BooleanField(default=False)  # By an edit or a retry. The row stays, with the calls that it made.
    revision = models.PositiveBigIntegerField()  # The chat's, when this turn last changed.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["chat", "revision"], name="changed_turns")]
        constraints = [
            models.UniqueConstraint(fields=["chat"], condition=~models.Q(state="ended"), name="one_open_turn"),
            models.UniqueConstraint(fields=["chat", "request_id"], name="one_turn_a_request"),
        ]

    @property
    def writing(self) -> bool:
        return self.state in (TurnState.RUNNABLE, TurnState.LEASED)


class Step(models.Model):
    """One reply from the model."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="steps", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    html = models.TextField(blank=True)  # Highlighting is too slow to repeat on each page load.
    reasoning = models.TextField(blank=True)
    opaque = ExactJSON(default=dict)  # What the provider wants back, and only that provider: see `made_by`.
    made_by = models.CharField(max_length=64, blank=True)
    usage = ExactJSON(default=dict)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["turn", "number"], name="one_step_a_number")]


class CallState(models.TextChoices):
    PENDING = "pending"
    APPROVED = "approved", _("Starting")
    RUNNING = "running", _("Running")
    DONE = "done", _("Done")
    FAILED = "failed", _("Failed")
    UNKNOWN = "unknown", _("Outcome unknown")
    DENIED = "denied", _("Denied")
    EXPIRED = "expired", _("Expired")
    CANCELLED = "cancelled", _("Cancelled")
    REFUSED = "refused", _("Refused")


IN_PROGRESS = (CallState.APPROVED, CallState.RUNNING)
UNANSWERED = (CallState.PENDING, *IN_PROGRESS)


class Wait(models.TextChoices):
    """What a pending call needs from the user."""

    APPROVAL = "approval", _("Needs your approval")
    CONNECTION = "connection", _("Needs a connection")
    ANSWER = "answer", _("Needs your answer")
    BROWSER = "browser", _("Needs your click")


class ToolCall(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="calls")
    step = models.PositiveIntegerField()
    position = models.PositiveSmallIntegerField()

    # As the model wrote it. A provider's ids repeat, so they key nothing.
    provider_id = models.TextField()
    proposed = models.TextField()
    opaque = ExactJSON(default=dict)

    tool = models.CharField(max_length=128)
    tool_ref = models.CharField(max_length=128, blank=True)
    tool_version = models.PositiveIntegerField(null=True)
    skill_version = models.ForeignKey(SkillVersion, models.SET_NULL, null=True)
    arguments = ExactJSON(default=dict)  # Exactly what runs.
    edited = models.BooleanField(default=False)
    writes = models.BooleanField(default=False)
    card = ExactJSON(default=dict)  # As the user was shown it. See `verdicts.py`.

    state = models.CharField(max_length=10, choices=CallState)
    waits_for = models.CharField(max_length=10, choices=Wait, default=Wait.APPROVAL)
    reply = ExactJSON(default=dict)  # What the browser sent, until the call ends.
    result = models.TextField(blank=True)
    addresses = ExactJSON(default=list)  # These three as in `tools.base.Result`.
    files = ExactJSON(default=list)
    attachments = ExactJSON(default=list)
    due_at = models.DateTimeField(null=True, db_index=True)  # When the sweep steps in.
    created_at = models.DateTimeField(auto_now_add=True)
    decided_at = models.DateTimeField(null=True)
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["step", "position"]

    @property
    def awaits_approval(self) -> bool:
        return self.state == CallState.PENDING and self.waits_for == Wait.APPROVAL

    @property
    def awaits_browser(self) -> bool:
        return self.state == CallState.PENDING and self.waits_for == Wait.BROWSER

    @property
    def lacks_permission(self) -> bool:
        return self.waits_for == Wait.CONNECTION and bool(self.card.get("need", {}).get("is_permission"))

    @property
    def state_in_words(self) -> str:
        if self.state == CallState.PENDING:
            return str(self.card["need"]["state"]) if self.lacks_permission else self.get_waits_for_display()
        of_a_question: dict[str, str] = {CallState.DONE: gettext("Answered"), CallState.DENIED: gettext("Skipped")}
        return (self.waits_for == Wait.ANSWER and of_a_question.get(self.state)) or self.get_state_display()

    @property
    def seconds(self) -> float | None:
        return (self.ended_at - self.started_at).total_seconds() if self.started_at and self.ended_at else None


class Passage(models.Model):
    """The words of a turn, under the turn's id, or of a title, under a negative one. The database indexes them."""

    id = models.BigIntegerField(primary_key=True)
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="+")
    words = models.TextField()


class EveryChatTool(models.Model):
    """A tool that its owner has made callable with no skill."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    tool_ref = models.CharField(max_length=128)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "tool_ref"], name="one_switch_a_tool")]


class Allowance(models.Model):
    """The user's "always allow", for one version of a tool and one destination, in a chat or with a skill."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    chat = models.ForeignKey(Chat, models.CASCADE, null=True)
    skill = models.ForeignKey(Skill, models.CASCADE, null=True)
    tool = models.CharField(max_length=128)
    tool_ref = models.CharField(max_length=128)
    tool_version = models.PositiveIntegerField()
    origin = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.CheckConstraint(condition=models.Q(chat=None) ^ models.Q(skill=None), name="a_chat_or_a_skill")
        ]
