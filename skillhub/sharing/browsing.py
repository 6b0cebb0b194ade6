"""Finding skills in the libraries of a user's teams, in a constant number of queries."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

from skillhub.accounts.models import User
from skillhub.library import search
from skillhub.library.access import with_enabled
from skillhub.library.models import Skill
from skillhub.sharing.catalogue import Entry, entries_of
from skillhub.skillformat import slugify
from skillhub.teams.access import teams_of
from skillhub.teams.models import Team

# The column, and whether its largest value comes first.
SORTS = {"name": ("slug", False), "use": ("uses", True), "newest": ("version", True)}
MOST_CHOICES = 30
_COLUMNS = ("team", "author", "kind")


@dataclass(frozen=True, kw_only=True)
class Filters:
    words: str = ""
    team: int | None = None
    tag: str = ""
    author: int | None = None
    kind: str = ""  # As `library.lint.Kind`.
    withdrawn: bool = False  # Only the withdrawn ones, which are otherwise left out.
    sort: str = ""  # One of SORTS. Otherwise the best match comes first, or what is recommended; then by name.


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
    teams = teams_of(user).in_bulk()
    entries = [each for each in entries_of(list(teams)) if each.withdrawn == filters.withdrawn]
    if query := search.read_query(filters.words):
        entries = _matching(entries, query)
    found = _narrowed(entries, filters)
    if order := SORTS.get(filters.sort, None if query else ("recommended", True)):
        found = sorted(found, key=attrgetter(order[0]), reverse=order[1])
    counts = {name: Counter(map(attrgetter(name), _narrowed(entries, filters, but=name))) for name in _COLUMNS}
    tags = Counter(chain.from_iterable(map(attrgetter("tags"), _narrowed(entries, filters, but="tag"))))
    top_authors = counts["author"].most_common(MOST_CHOICES)
    authors = User.objects.in_bulk([pk for pk, _ in top_authors if pk])
    return Found(
        _read(user, [each.pk for each in found[offset : offset + limit]]),
        len(found),
        [(teams[pk], number) for pk, number in counts["team"].most_common()],
        sorted(tags.items(), key=lambda tag: (-tag[1], tag[0]))[:MOST_CHOICES],
        [(authors[pk], number) for pk, number in top_authors if pk in authors],
        counts["kind"].most_common(),
    )


def _matching(entries: list[Entry], query: search.Query) -> list[Entry]:
    """In the order of `search.matching`."""
    in_heading, anywhere = query.ids()
    ranks: tuple[list[Entry], ...] = [], [], []
    slug = query.slug
    for each in entries:
        if each.pk in anywhere:
            ranks[0 if each.slug.startswith(slug) else 1 if each.pk in in_heading else 2].append(each)
    return [*chain(*ranks)]


def _narrowed(entries: list[Entry], filters: Filters, but: str = "") -> list[Entry]:
    for name in _COLUMNS:
        if name != but and (wanted := getattr(filters, name)):
            entries = [each for each in entries if getattr(each, name) == wanted]
    if but != "tag" and filters.tag:
        tag = slugify(filters.tag)
        entries = [each for each in entries if tag in each.tags]
    return entries


def _read(user: User, ids: list[int]) -> list[Skill]:
    # By id alone: given a team too, SQLite walks through all of its skills.
    skills = with_enabled(Skill.objects.all(), user).select_related("team", "current", "listing__author").order_by()
    heavy = ("cues", "triggers", "current__text", "current__manifest", "current__facts")
    by_id = skills.defer(*heavy).prefetch_related("listing__tags").in_bulk(ids)
    return [by_id[pk] for pk in ids if pk in by_id]
