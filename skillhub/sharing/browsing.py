"""Finding skills in the libraries of a user's teams, in a constant number of queries."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from skillhub.accounts.models import User
from skillhub.library import search
from skillhub.library.access import team_ids
from skillhub.library.models import Skill
from skillhub.sharing import access
from skillhub.sharing.models import Tag
from skillhub.skillformat import slugify
from skillhub.teams.access import teams_of
from skillhub.teams.models import Team

SORTS = {"name": ("slug", "pk"), "use": ("-listing__uses", "slug", "pk"), "newest": ("-listing__published_at", "pk")}
MOST_CHOICES = 30
_COLUMNS = {"team": "team", "author": "listing__author", "kind": "listing__kind"}


@dataclass(frozen=True, kw_only=True)
class Filters:
    words: str = ""
    team: int | None = None
    tag: str = ""
    author: int | None = None
    kind: str = ""  # As `library.lint.Kind`.
    withdrawn: bool = False  # Only the withdrawn ones, which are otherwise left out.
    sort: str = ""  # One of SORTS. Otherwise the best match comes first, then by name.


@dataclass(frozen=True)
class Found:
    """Each count is what choosing that value would find, with the other filters as they are. Largest first."""

    skills: list[Skill]  # With `enabled`, `team`, `current`, `listing`, `listing.author` and `listing.tags` read.
    count: int
    teams: list[tuple[Team, int]]
    tags: list[tuple[str, int]]
    authors: list[tuple[User, int]]
    kinds: list[tuple[str, int]]


def browse(user: User, filters: Filters, offset: int = 0, limit: int = 50) -> Found:
    live = Skill.objects.filter(team__in=team_ids(user), withdrawn=filters.withdrawn, listing__isnull=False)
    matches = search.matching(live, filters.words)
    chosen = {name: value for name in _COLUMNS if (value := getattr(filters, name))}
    narrowed = Q(**{_COLUMNS[name]: value for name, value in chosen.items()})
    tagged = matches.filter(listing__tags__name=slugify(filters.tag)) if filters.tag else matches
    count, counts = _counts(tagged, chosen)
    ordered = tagged.filter(narrowed)
    if filters.sort in SORTS or not filters.words.strip():
        ordered = ordered.order_by(*SORTS.get(filters.sort, SORTS["name"]))
    tags = Tag.objects.filter(listing__in=matches.filter(narrowed).order_by().values("pk"))
    top_authors = counts["author"].most_common(MOST_CHOICES)
    authors = User.objects.in_bulk([pk for pk, _ in top_authors])
    teams = teams_of(user).in_bulk()
    return Found(
        _read(user, list(ordered.values_list("pk", flat=True)[offset : offset + limit])),
        count,
        [(teams[pk], number) for pk, number in counts["team"].most_common() if pk in teams],
        list(tags.values_list("name").annotate(number=Count("*")).order_by("-number", "name")[:MOST_CHOICES]),
        [(authors[pk], number) for pk, number in top_authors if pk in authors],
        counts["kind"].most_common(),
    )


def _counts(skills: QuerySet[Skill], chosen: dict[str, Any]) -> tuple[int, dict[str, Counter[Any]]]:
    total, counts = 0, {name: Counter[Any]() for name in _COLUMNS}
    for *values, number in skills.order_by().values_list(*_COLUMNS.values()).annotate(number=Count("*")):
        row = dict(zip(_COLUMNS, values, strict=True))
        failed = [name for name in chosen if row[name] != chosen[name]]
        total += 0 if failed else number
        for name in _COLUMNS if not failed else failed if len(failed) == 1 else ():
            counts[name][row[name]] += number
    return total, counts


def _read(user: User, ids: list[int]) -> list[Skill]:
    skills = access.library_skills(user).select_related("team", "current", "listing__author").order_by()
    heavy = ("cues", "triggers", "current__text", "current__manifest", "current__facts")
    by_id = skills.defer(*heavy).prefetch_related("listing__tags").in_bulk(ids)
    return [by_id[pk] for pk in ids if pk in by_id]
