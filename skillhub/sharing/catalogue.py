"""Each team's listings, kept in memory. Only those that have changed are read again.

With 10,000 skills, counting the filters in SQL took 80 ms for every page.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from itertools import chain
from typing import NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from skillhub.sharing.models import Edition, Listing, Tag


class Entry(NamedTuple):
    slug: str
    pk: int
    team: int
    withdrawn: bool
    author: int | None
    kind: str
    uses: int
    version: int  # The newest one's id, which grows with time.
    recommended: bool
    tags: tuple[str, ...]


class _Copy(NamedTuple):
    series: UUID | None = None
    number: int = -1
    entries: list[Entry] = []


_copies: dict[int, _Copy] = {}


def changed(team_id: int | None, skill_ids: Collection[int]) -> None:
    """Call it last in the transaction that changes anything in these skills' entries. It tells every process."""
    assert team_id
    # The lock makes the numbers commit in order, so that no reader skips one.
    edition, _ = Edition.objects.select_for_update().get_or_create(team_id=team_id)
    edition.number += 1
    edition.save()
    Listing.objects.filter(pk__in=skill_ids).update(edition=edition.number)


def entries_of(team_ids: Collection[int]) -> list[Entry]:
    """By name. The list may be shared, so leave it as it is."""
    editions = Edition.objects.filter(team__in=team_ids)  # A team has one from its first skill on.
    lists = list(map(_up_to_date, editions))
    return lists[0] if len(lists) == 1 else sorted(chain.from_iterable(lists))


def _up_to_date(edition: Edition) -> list[Entry]:
    copy = _copies.get(edition.team_id, _Copy())
    if copy.series != edition.series:
        copy = _Copy()
    if copy.number != edition.number:
        newer = _read(Listing.objects.filter(skill__team=edition.team_id, edition__gt=copy.number))
        entries = sorted([*(each for each in copy.entries if each.pk not in newer), *newer.values()])
        copy = _copies[edition.team_id] = _Copy(edition.series, edition.number, entries)
    return copy.entries


def _read(listings: QuerySet[Listing]) -> dict[int, Entry]:
    columns = ("skill__slug", "pk", "skill__team", "skill__withdrawn", "author", "kind", "uses", "skill__current")
    rows, tags = list(listings.values_list(*columns, "skill__recommended")), defaultdict(list)
    same = cache(lambda value: value)  # One object for each author, kind and tag: counting them takes half as long.
    for pk, name in Tag.objects.filter(listing__in=[row[1] for row in rows]).order_by().values_list("listing", "name"):
        tags[pk].append(same(name))
    return {row[1]: Entry._make((*row[:4], same(row[4]), same(row[5]), *row[6:], tuple(tags[row[1]]))) for row in rows}
