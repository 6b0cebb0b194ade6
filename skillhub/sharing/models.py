import uuid

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy

from skillhub.core.fields import ExactJSON
from skillhub.library.models import Skill, SkillVersion
from skillhub.teams.models import Team


class Listing(models.Model):
    """What a team's library says about one of its skills."""

    skill = models.OneToOneField(Skill, models.CASCADE, primary_key=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    editors = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="edited_listings")
    kind = models.CharField(max_length=10)  # As `library.lint.Kind`, for the current version, or "agent".
    uses = models.PositiveIntegerField(default=0)  # In the last 30 days. Counted now and then, to sort by.
    published_at = models.DateTimeField()
    edition = models.PositiveBigIntegerField(default=0)  # The team's `Edition.number` when it last changed.


class Edition(models.Model):
    """Counts the changes to a team's listings, so that each process knows which of them to read again."""

    team = models.OneToOneField(Team, models.CASCADE, primary_key=True, related_name="+")
    series = models.UUIDField(default=uuid.uuid4)  # Numbers of another series say nothing about this one.
    number = models.PositiveBigIntegerField(default=0)


class Tag(models.Model):
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=40, db_index=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["listing", "name"], name="tagged_once")]


class Proposal(models.Model):
    """One exact content, which never changes. A revision is a new proposal that takes over the comments."""

    class State(models.TextChoices):
        OPEN = "open", gettext_lazy("Waiting for review")
        CHANGES_REQUESTED = "changes_requested", gettext_lazy("Changes requested")
        APPROVED = "approved", gettext_lazy("Approved")
        CLOSED = "closed", gettext_lazy("Closed")
        SUPERSEDED = "superseded", gettext_lazy("Replaced by a revision")

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="proposals")  # The team's.
    content = models.OneToOneField(SkillVersion, models.CASCADE, related_name="proposal")
    base = models.ForeignKey(SkillVersion, models.CASCADE, null=True, related_name="+")  # What it was written over.
    published = models.ForeignKey(SkillVersion, models.SET_NULL, null=True, related_name="+")
    source = models.ForeignKey(Skill, models.SET_NULL, null=True, related_name="+")  # The proposer's own.
    revises = models.OneToOneField("self", models.SET_NULL, null=True, related_name="revision")
    proposer = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    origin = models.CharField(max_length=300, blank=True)  # The repository or index that it came from, if any.
    note = models.TextField(blank=True)
    gains = ExactJSON(default=list)  # The power diff against the newest version, until it is decided.
    at_once = models.BooleanField(default=False)  # It was published without review.
    state = models.CharField(max_length=20, choices=State, default=State.OPEN, db_index=True)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def name(self) -> str:
        return self.content.facts.get("name") or self.skill.name

    @property
    def path(self) -> str:
        return f"/proposals/{self.pk}"


class Comment(models.Model):
    proposal = models.ForeignKey(Proposal, models.CASCADE, related_name="comments")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
