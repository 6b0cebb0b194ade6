from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy


class Role(models.TextChoices):
    OWNER = "owner", gettext_lazy("Owner")
    MAINTAINER = "maintainer", gettext_lazy("Maintainer")
    MEMBER = "member", gettext_lazy("Member")


def role_word(role: str) -> str:
    """As it stands inside a sentence."""
    return str(Role(role).label).lower()


MAINTAINING = (Role.OWNER, Role.MAINTAINER)
# Whom each role may add, invite and remove. A maintainer who could make another could approve their own proposals.
MANAGES: dict[str, tuple[Role, ...]] = {Role.OWNER: tuple(Role), Role.MAINTAINER: (Role.MEMBER,)}


class Team(models.Model):
    name = models.CharField(max_length=100)
    review_required = models.BooleanField(default=True)
    tests_required = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    # Anyone can make a team and add others to it. Until they agree, it switches nothing on for them.
    accepted = models.BooleanField(default=False)
    added_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_membership")]

    @property
    def known_name(self) -> str:
        """Adding an address to a team must not reveal whose it is."""
        return self.user.name if self.accepted else ""


class Policy(models.Model):
    """What an administrator allows all teams. There is one row at most."""

    links_admit_newcomers = models.BooleanField(default=False)


class Invitation(models.Model):
    """A link into a team. Only `invitations.usable` says whether it still works."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    maker = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)
    role = models.CharField(max_length=10, choices=Role)
    email = models.EmailField(blank=True)  # In lower case. Empty: anyone who has the link.
    single_use = models.BooleanField(default=True)
    uses = models.PositiveIntegerField(default=0)
    # Those removed from the team since it was made, who may well still have it.
    barred = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="barred_invitations")
    expires_at = models.DateTimeField()

    admits_newcomers: bool  # `invitations.usable` adds it.

    class Meta:
        ordering = ["-pk"]


class Block(models.Model):
    """Something that no member's chat may call."""

    class Kind(models.TextChoices):
        TOOL = "tool", gettext_lazy("Tool")  # `value` is a `tool_key`.
        # `value` is a name or an address, in lower-case ASCII. It covers the names below it.
        HOST = "host", gettext_lazy("Host")

    team = models.ForeignKey(Team, models.CASCADE, related_name="blocks", db_index=False)
    kind = models.CharField(max_length=4, choices=Kind)
    value = models.CharField(max_length=254)

    class Meta:
        ordering = ["kind", "value"]
        constraints = [models.UniqueConstraint(fields=["team", "kind", "value"], name="blocked_once")]
