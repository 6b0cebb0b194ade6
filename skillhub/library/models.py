import uuid
from collections.abc import Mapping
from copy import copy
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.db import models
from django.utils.translation import get_language

from skillhub import skillformat
from skillhub.core.fields import ExactJSON
from skillhub.core.prepared import prepared
from skillhub.skillformat import SkillFile
from skillhub.skillformat.agents import AgentFile, parse_agent
from skillhub.teams.models import Team

# No skill's slug has a colon. So agents have names of their own, and lists leave them out without reading a row.
AGENT_MARK = "agent:"
IS_AGENT = models.Q(slug__startswith=AGENT_MARK)


@lru_cache(maxsize=256)
def _parse(text: str, name: str, language: str | None) -> SkillFile:
    """`language` is only for the cache: the file's warnings are worded in it."""
    return skillformat.parse(text, name)


def agent_slug(name: str) -> str:
    return (AGENT_MARK + skillformat.slugify(name))[: skillformat.MAX_SLUG_LENGTH]


class Skill(models.Model):
    """A skill, or an agent: both have versions, and are shared in the same way."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, db_index=False)
    team = models.ForeignKey(Team, models.CASCADE, null=True, db_index=False)  # With neither, it is built in.
    # A team's skill has none until its first proposal is approved.
    current = models.OneToOneField("SkillVersion", models.DO_NOTHING, null=True, related_name="+")
    # Usually from the name. An import may give another, so that two files of one name can both stay unchanged.
    slug = models.CharField(max_length=64)
    source = models.TextField(blank=True)  # Where it was imported from.
    # A listed tool's name, as matched, to the tool that it first meant.
    bindings = ExactJSON(default=dict)
    deleted_at = models.DateTimeField(null=True)
    # For a user's own skill: the team's version that it was forked from, or last published as.
    upstream = models.ForeignKey("SkillVersion", models.SET_NULL, null=True, related_name="forks")
    withdrawn = models.BooleanField(default=False)
    deprecation = models.CharField(max_length=300, blank=True)  # Why, or what to use instead.
    recommended = models.BooleanField(default=False)

    # Copied from the current version, so that lists and the router parse no files.
    name = models.CharField(max_length=200)
    description = models.TextField()
    tool_names = ExactJSON(default=list)
    cues = ExactJSON(default=list)
    triggers = ExactJSON(default=list)
    translations = ExactJSON(default=dict)  # By language, each {name, description, examples, chip}.
    argument_hint = models.TextField(blank=True)
    model_invocable = models.BooleanField(default=True)
    user_invocable = models.BooleanField(default=True)
    keep_active = models.BooleanField(default=True)

    enabled: bool  # For one user; `access.visible_skills` adds it.

    class Meta:
        ordering = ["slug"]
        indexes = [
            # Lists count and sort from this alone, without reading a row. PostgreSQL needs the id spelled out.
            models.Index(
                fields=["owner", "deleted_at", "slug", "team", "withdrawn", "current", "id"], name="listed_skills"
            ),
            models.Index(fields=["owner", "deleted_at"], condition=IS_AGENT, name="listed_agents"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "slug"], condition=models.Q(deleted_at=None), name="one_skill_a_name"
            ),
            models.UniqueConstraint(fields=["team", "slug"], name="one_team_skill_a_name"),
        ]

    @property
    def built_in(self) -> bool:
        return self.owner_id is None and self.team_id is None

    @property
    def is_agent(self) -> bool:
        return self.slug.startswith(AGENT_MARK)

    @property
    def agent(self) -> AgentFile:
        return parse_agent(self.version.text)

    @property
    def version(self) -> "SkillVersion":
        if self.current_id and not Skill.current.is_cached(self):
            (self.current,) = _version(self.current_id)
        assert self.current, "A skill and its first version are saved in one transaction."
        return self.current

    @property
    def file(self) -> SkillFile:
        return _parse(self.version.text, self.name, get_language())

    def translation(self, language: str) -> dict[str, Any]:
        """Empty where the reader gets the original."""
        best = self.translations and skillformat.best_language(language, self.translations, self.description)
        return self.translations[best] if best else {}

    def describe(self, facts: Mapping[str, Any]) -> None:
        for column, value in facts.items():
            setattr(self, column, value)

    def at(self, version: "SkillVersion") -> "Skill":
        """A copy of a team's skill, as it was at that version."""
        skill = copy(self)
        skill.current, skill.bindings = version, version.bindings
        skill.describe(version.facts)
        return skill


def facts_of(file: SkillFile) -> dict[str, Any]:
    """The columns of a skill that are copied from its file."""
    same = ("name", "description", "argument_hint", "model_invocable", "user_invocable", "keep_active")
    return {
        **{name: getattr(file, name) for name in same},
        "tool_names": list(file.granted_tools),
        "cues": [file.when_to_use, *file.examples, *file.translated_cues],
        "triggers": list(file.triggers),
        "translations": {
            each.language: {
                "name": each.name,
                "description": each.description,
                "examples": list(each.examples),
                "chip": list(each.chip),
            }
            for each in file.translations
        },
    }


class SkillVersion(models.Model):
    """A skill exactly as it was saved. Never changed."""

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()  # 0: the content of a proposal.
    note = models.CharField(max_length=200, blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    manifest = ExactJSON(default=dict)  # Each bundled file's path, to [SHA-256, size].
    bindings = ExactJSON(default=dict)  # In a team's skill, the only tools that its names can ever mean.
    facts = ExactJSON(default=dict)  # In a team's skill, `facts_of` its file: members run different versions.
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["skill", "number"], condition=models.Q(number__gt=0), name="one_version_a_number"
            )
        ]


@prepared
def _version(version_id: int) -> models.QuerySet[SkillVersion]:
    return SkillVersion.objects.filter(pk=version_id)


class Draft(models.Model):
    """What is in an editor. It may not be a valid skill yet."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    skill = models.ForeignKey(Skill, models.CASCADE, null=True)  # None: never saved.
    based_on = models.PositiveIntegerField(null=True)  # The number of the version that it started from.
    # The team's version that was merged into it. Saving makes that the skill's `upstream`.
    upstream = models.ForeignKey(SkillVersion, models.SET_NULL, null=True, related_name="+")
    title = models.CharField(max_length=200, blank=True)
    changed = models.BooleanField(default=False)
    # The page that wrote last, and a count of writes: together they show that two tabs are editing one draft.
    writer = models.CharField(max_length=32, blank=True)
    revision = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(auto_now=True)
    deleted_at = models.DateTimeField(null=True)
    manifest = ExactJSON(default=dict)
    last_removed = ExactJSON(default=dict)  # Entries that left the manifest, for Undo.
    # The form's values, as typed. They are laid over `text` afresh each time, so a half-typed value damages nothing.
    fields = ExactJSON(default=dict)
    text = models.TextField(blank=True)


class Blob(models.Model):
    """A bundled file's content. All versions of a skill share it; a draft holds its new files until it is saved."""

    skill = models.ForeignKey(Skill, models.CASCADE, null=True, db_index=False)
    draft = models.ForeignKey(Draft, models.CASCADE, null=True, db_index=False)
    digest = models.CharField(max_length=64)
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["skill", "digest"], name="one_blob_a_skill"),
            models.UniqueConstraint(fields=["draft", "digest"], name="one_blob_a_draft"),
        ]


class Enabled(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    skill = models.ForeignKey(Skill, models.CASCADE, related_name="switches")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "skill"], name="enabled_once")]


class Subscription(models.Model):
    """The version of a team's skill that one user runs. It outlasts switching the skill off."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    skill = models.ForeignKey(Skill, models.CASCADE, related_name="subscriptions")
    version = models.ForeignKey(SkillVersion, models.CASCADE, related_name="+")
    follows = models.BooleanField(default=True)  # It moves to each new version that gains no power.
    declined = models.BooleanField(default=False)  # They switched it off, so a recommendation leaves it off.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "skill"], name="subscribed_once")]


class Shelf(models.Model):
    """The stamp changes with a user's enabled skills, and tells every process that its index of them is stale."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    stamp = models.UUIDField(default=uuid.uuid4)


class Vector(models.Model):
    """What one embedding model makes of a version's name, description and examples."""

    version = models.ForeignKey(SkillVersion, models.CASCADE, related_name="vectors", db_index=False)
    model = models.CharField(max_length=16)
    data = models.BinaryField()  # Half-precision floats. Empty if the model cannot read its language.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "model"], name="one_vector_a_model")]


class Example(models.Model):
    """A message that should pick a skill which its user cannot edit. Only their own routing knows of it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    skill = models.ForeignKey(Skill, models.CASCADE, related_name="+")
    text = models.CharField(max_length=500)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["user", "skill", "text"], name="taught_once")]
