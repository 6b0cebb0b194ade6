from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from skillhub.core.fields import EncryptedText, ExactJSON
from skillhub.library.models import Skill
from skillhub.sharing.models import Proposal
from skillhub.teams.models import Team

# Setting these ends a check: its worker's next write finds that it no longer holds the row.
IDLE: dict[str, Any] = {"checking": False, "worker": None, "lost_workers": 0, "done": 0, "total": 0}


class Mirror(models.Model):
    """A git repository or a skills index that a team's library follows."""

    class Every(models.IntegerChoices):
        QUARTER = 15, gettext_lazy("Every 15 minutes")
        HOUR = 60, gettext_lazy("Every hour")
        DAY = 1440, gettext_lazy("Every day")

    team = models.ForeignKey(Team, models.CASCADE, related_name="mirrors")
    # Proposals are made in this maintainer's name, and the token is theirs.
    keeper = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    address = EncryptedText()
    token = EncryptedText(blank=True)
    ref = models.CharField(max_length=200, blank=True)
    folder = models.CharField(max_length=200, blank=True)
    minutes = models.PositiveSmallIntegerField(choices=Every, default=Every.HOUR)
    paused = models.BooleanField(default=False)
    deleted_at = models.DateTimeField(null=True)

    kind = models.CharField(max_length=5, blank=True)  # "git" or "index", once a check has found out.
    label = models.CharField(max_length=300)  # Holds no secret. It is the `origin` of its proposals.
    origins = ExactJSON(default=list)  # Each label that it has had, so that its skills stay its own after an edit.
    revision = models.CharField(max_length=300, blank=True)  # What was last read, in words.
    bookmark = EncryptedText(blank=True)  # JSON by which its reader sees that nothing changed. It holds an address.
    problem = models.TextField(blank=True)
    checked_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)

    checking = models.BooleanField(default=False)
    worker = models.UUIDField(null=True)
    touched_at = models.DateTimeField(default=timezone.now)
    lost_workers = models.PositiveSmallIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    @property
    def path(self) -> str:
        return f"/mirrors/{self.pk}"

    @property
    def state(self) -> str:
        if self.paused:
            return "paused"
        if self.checking:
            return "checking"
        return "failed" if self.problem else "following"

    @property
    def state_in_words(self) -> str:
        words = {"paused": _("Paused"), "checking": _("Checking"), "failed": _("Failed")}
        return words.get(self.state) or pgettext("mirror", "Following")

    @property
    def problem_in_words(self) -> str:
        """What a check found is stored in its keeper's language, and the fixed problems in English."""
        return _(self.problem)


class Item(models.Model):
    """One skill of a source, as the last check left it."""

    class State(models.TextChoices):
        FOLLOWED = "followed"
        BROKEN = "broken", gettext_lazy("Could not be read")
        TAKEN = "taken", gettext_lazy("Name taken")
        GONE = "gone", gettext_lazy("Gone from the source")

    mirror = models.ForeignKey(Mirror, models.CASCADE, related_name="items")
    path = models.TextField()
    slug = models.CharField(max_length=64, blank=True)  # Empty if it was never read, or is a second of its name.
    state = models.CharField(max_length=10, choices=State)
    problem = models.TextField(blank=True)
    digest = models.CharField(max_length=64, blank=True)  # Of the content that was last offered to the team.
    stamp = models.CharField(max_length=71, blank=True)  # The digest that an index gave for it.
    skill = models.ForeignKey(Skill, models.SET_NULL, null=True, related_name="+")  # Only if it came from here.
    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="+")
    is_news = models.BooleanField(default=False)  # Stored, so that a check whose worker died is still reported.
