import uuid
from functools import lru_cache

from django.conf import settings
from django.db import models

from skillhub import skillformat
from skillhub.core.fields import ExactJSON
from skillhub.skillformat import SkillFile

_parse = lru_cache(maxsize=256)(skillformat.parse)


class Skill(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True)  # None: built in.
    current = models.OneToOneField("SkillVersion", models.DO_NOTHING, null=True, related_name="+")
    # A listed tool's name, as matched, to the tool that it first meant.
    bindings = ExactJSON(default=dict)
    deleted_at = models.DateTimeField(null=True)

    # Copied from the current version, so that lists and the router parse no files.
    slug = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    description = models.TextField()
    search_text = models.TextField()
    cues = ExactJSON(default=list)
    triggers = ExactJSON(default=list)
    model_invocable = models.BooleanField(default=True)
    user_invocable = models.BooleanField(default=True)
    keep_active = models.BooleanField(default=True)

    enabled: bool  # For one user; `access.visible_skills` adds it.

    class Meta:
        ordering = ["slug"]
        constraints = [
            models.UniqueConstraint(
                fields=["owner", "slug"], condition=models.Q(deleted_at=None), name="one_skill_a_name"
            )
        ]

    @property
    def built_in(self) -> bool:
        return self.owner_id is None

    @property
    def version(self) -> "SkillVersion":
        assert self.current, "A skill and its first version are saved in one transaction."
        return self.current

    @property
    def file(self) -> SkillFile:
        return _parse(self.version.text, self.name)


class SkillVersion(models.Model):
    """A skill file exactly as it was saved. Never changed."""

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["skill", "number"], name="one_version_a_number")]


class Enabled(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    skill = models.ForeignKey(Skill, models.CASCADE, related_name="switches")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "skill"], name="enabled_once")]


class Shelf(models.Model):
    """The stamp changes with a user's enabled skills, and tells every process that its index of them is stale."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True)
    stamp = models.UUIDField(default=uuid.uuid4)
