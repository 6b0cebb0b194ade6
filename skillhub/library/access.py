from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from skillhub.accounts.models import User
from skillhub.library.models import Draft, Enabled, Skill


def own_skills(user: User) -> QuerySet[Skill]:
    return Skill.objects.filter(owner=user, deleted_at=None)


def deleted_skills(user: User) -> QuerySet[Skill]:
    return Skill.objects.filter(owner=user, deleted_at__isnull=False)


def visible_skills(user: User) -> QuerySet[Skill]:
    """Each with `enabled`. The user's own skill hides a built-in one of the same name."""
    built_in = Q(owner=None, team=None) & ~Exists(own_skills(user).filter(slug=OuterRef("slug")))
    enabled = Exists(Enabled.objects.filter(user=user, skill=OuterRef("pk")))
    skills = Skill.objects.filter(Q(owner=user) | built_in, deleted_at=None)
    return skills.annotate(enabled=enabled)  # type: ignore[no-redef]


def usable_skills(user: User, pinned: Collection[int] = ()) -> QuerySet[Skill]:
    """Pinning a skill switches it on for that chat alone."""
    return visible_skills(user).filter(Q(enabled=True) | Q(pk__in=pinned))


def own_drafts(user: User) -> QuerySet[Draft]:
    return Draft.objects.filter(owner=user, deleted_at=None)


def deleted_drafts(user: User) -> QuerySet[Draft]:
    return Draft.objects.filter(owner=user, deleted_at__isnull=False)
