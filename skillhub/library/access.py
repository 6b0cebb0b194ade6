from collections.abc import Collection, Mapping

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from skillhub.accounts.models import User
from skillhub.core.prepared import Text, prepared, prepared_values
from skillhub.core.text import whole_number
from skillhub.library.models import IS_AGENT, Draft, Enabled, Example, Skill, Subscription
from skillhub.library.subscriptions import as_used
from skillhub.skillformat import slugify
from skillhub.teams.models import Membership


def team_ids(user: User) -> QuerySet[Membership, int]:
    return Membership.objects.filter(user=user).values_list("team", flat=True)


def own_skills_and_agents(user: User) -> QuerySet[Skill]:
    return Skill.objects.filter(owner=user, deleted_at=None)


def own_skills(user: User) -> QuerySet[Skill]:
    return own_skills_and_agents(user).exclude(IS_AGENT)


def own_agents(user: User) -> QuerySet[Skill]:
    return own_skills_and_agents(user).filter(IS_AGENT)


def deleted_agents(user: User) -> QuerySet[Skill]:
    return Skill.objects.filter(IS_AGENT, owner=user, deleted_at__isnull=False)


def visible_agents(user: User) -> QuerySet[Skill]:
    """As with skills, pass a team's through `subscriptions.as_used`."""
    return within_reach(user).filter(IS_AGENT)


def within_reach(user: User) -> QuerySet[Skill]:
    """Skills and agents alike, also those that one of the user's own hides by its name."""
    return with_enabled(Skill.objects.filter(Q(owner=user) | _of_others(user), deleted_at=None), user)


def _of_others(user: User) -> Q:
    return Q(Q(team=None) | Q(team__in=team_ids(user), current__isnull=False, withdrawn=False), owner=None)


def deleted_skills(user: User) -> QuerySet[Skill]:
    return Skill.objects.filter(~IS_AGENT, owner=user, deleted_at__isnull=False)


def visible_skills(user: User) -> QuerySet[Skill]:
    """Their own, the built-in ones, and those live in their teams, each with `enabled`.

    The user's own skill hides any other of the same name. A team's row describes its newest version, which the user
    may not have accepted: pass it through `subscriptions.as_used` before a model sees any of it.
    """
    others = _of_others(user) & ~Q(slug__in=own_skills_and_agents(user).values("slug"))
    return with_enabled(Skill.objects.filter(Q(owner=user) | others, ~IS_AGENT, deleted_at=None), user)


def with_enabled(skills: QuerySet[Skill], user: User) -> QuerySet[Skill]:
    enabled = Exists(Enabled.objects.filter(user=user, skill=OuterRef("pk")))
    return skills.annotate(enabled=enabled)  # type: ignore[no-redef]


def usable_skills(user: User, pinned: Collection[int] = ()) -> QuerySet[Skill]:
    """Pinning a skill switches it on for that chat alone."""
    return visible_skills(user).filter(Q(pk__in=Enabled.objects.filter(user=user).values("skill")) | Q(pk__in=pinned))


def usable_among(user: User, ids: Collection[int], pinned: Collection[int]) -> dict[int, Skill]:
    return {skill.pk: skill for skill in _usable_among(user, frozenset(ids), frozenset(pinned))} if ids else {}


@prepared
def _usable_among(user: User, ids: frozenset[int], pinned: frozenset[int]) -> QuerySet[Skill]:
    return usable_skills(user, pinned).filter(pk__in=ids).order_by()


def by_command(user: User, command: str) -> Skill | None:
    """What `/command` means, at the version that the user runs. It may be switched off.

    Their own skill comes first, then a built-in one, then a team's. `name@7` is the one in team 7.
    """
    name, _, ending = command.rpartition("@")
    team = whole_number(ending) if name else None
    return next(iter(as_used(_first_named(user, slugify(name if team else command), team), user)), None)


@prepared
def _first_named(user: User, slug: str, team: int | None) -> QuerySet[Skill]:
    return _by_right_to_the_name(user).filter(Q(team=team) if team else Q(), slug=slug)[:1]


def commands(user: User, slugs: Mapping[int, str]) -> dict[int, str]:
    """For each skill's id and slug, what `by_command` needs to find that very skill."""
    found, taken = dict(slugs), set()
    for pk, slug, team in _all_named(user, frozenset(map(Text, slugs.values()))) if slugs else ():
        if slug in taken and pk in found:
            found[pk] = f"{slug}@{team}"
        taken.add(slug)
    return found


@prepared_values
def _all_named(user: User, slugs: frozenset[Text]) -> QuerySet[Skill, tuple[int, str, int | None]]:
    return _by_right_to_the_name(user).filter(slug__in=slugs).values_list("pk", "slug", "team")


def _by_right_to_the_name(user: User) -> QuerySet[Skill]:
    """Among teams, the one that the user took up first: a team that adds them later captures no name."""
    taken_up = Subquery(Subscription.objects.filter(user=user, skill=OuterRef("pk")).values("pk"))
    is_shared = IsNull(F("team"), False).asc()
    return visible_skills(user).order_by(is_shared, F("enabled").desc(), taken_up.asc(nulls_last=True), "pk")


def own_drafts(user: User) -> QuerySet[Draft]:
    return Draft.objects.filter(owner=user, deleted_at=None)


def deleted_drafts(user: User) -> QuerySet[Draft]:
    return Draft.objects.filter(owner=user, deleted_at__isnull=False)


def own_examples(user: User) -> QuerySet[Example]:
    return Example.objects.filter(user=user, deleted_at=None)
