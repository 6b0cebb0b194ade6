from django.db import models

from skillhub.core.fields import ExactJSON
from skillhub.library.models import Skill, SkillVersion
from skillhub.teams.models import Membership, Team

SECRET_PREFIX = "skf_"


class Feed(models.Model):
    """A secret that reads one team's approved library. It goes when its maker's place in the team does."""

    membership = models.ForeignKey(Membership, models.CASCADE, related_name="feeds")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    label = models.CharField(max_length=64)  # What other agents call the library. Renaming the team leaves it alone.
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    @property
    def team(self) -> Team:
        return self.membership.team


class Package(models.Model):
    """A team's skill as other agents get it. The names are given once; the rest is worked out for each version."""

    skill = models.OneToOneField(Skill, models.CASCADE, primary_key=True)
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=64)
    plugin_name = models.CharField(max_length=64)
    version = models.OneToOneField(SkillVersion, models.SET_NULL, null=True)
    problem = models.TextField(blank=True)  # Why it is not served at all.
    fits_mcp = models.BooleanField(default=True)
    archive_digest = models.CharField(max_length=64)
    plugin_digest = models.CharField(max_length=64)
    restrictions = models.TextField(blank=True)  # Lines of frontmatter that only the plugin has.
    description = models.TextField()
    frontmatter = ExactJSON(default=dict)
    manifest = ExactJSON(default=dict)  # Each served file's path, to [SHA-256, size].
    # The files that the export changed. They are kept so that no later release can alter what a digest stands for.
    rewritten = ExactJSON(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["team", "name"], name="one_package_a_name"),
            models.UniqueConstraint(fields=["team", "plugin_name"], name="one_plugin_a_name"),
        ]
