"""A user's days, in their present time zone."""

import hashlib
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import orjson
from django.utils import timezone

from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.files import child
from skillhub.personal.health import access
from skillhub.personal.health.metrics import METRICS
from skillhub.personal.health.models import Block, Import, Summary
from skillhub.personal.health.samples import Piece, Series

SECONDS, MEMORY, BLOCKS_AT_ONCE = 300, 2**30, 200
Metrics = dict[str, list[list[Any]]]  # Each day is [ordinal, value, *more].


class Day(NamedTuple):
    date: date
    value: float
    # A mean has its lowest and highest sample, and a night may have minutes in each of `metrics.STAGES`.
    # Workouts have one list of [time, activity, minutes, km, kcal].
    more: list[Any]


@dataclass(frozen=True)
class Health:
    zone: ZoneInfo
    imports: Sequence[Import]  # The one that wins comes first.
    metrics: Metrics

    @property
    def today(self) -> date:
        return timezone.now().astimezone(self.zone).date()

    @property
    def exported_at(self) -> datetime | None:
        return next((each.made_at.astimezone(self.zone) for each in self.imports if each.is_whole), None)

    @property
    def held(self) -> list[str]:
        return [metric for metric in METRICS if self.metrics.get(metric)]

    def days(self, metric: str, first: date = date.min, last: date = date.max) -> list[Day]:
        """Those that have data."""
        rows = self.metrics.get(metric, [])
        start, end = (bisect_left(rows, [ordinal]) for ordinal in (first.toordinal(), last.toordinal() + 1))
        return [Day(date.fromordinal(ordinal), value, more) for ordinal, value, *more in rows[start:end]]

    def reach(self, *metrics: str) -> tuple[date, date]:
        """Of metrics that are held."""
        ends = [self.metrics[metric][at][0] for metric in metrics for at in (0, -1)]
        return date.fromordinal(min(ends)), date.fromordinal(max(ends))

    def sources(self, metric: str) -> list[str]:
        return sorted({source for each in self.imports for source in each.spans.get(metric, ()) if source})

    def holding(self, metric: str) -> dict[str, Any]:
        first, last = self.reach(metric)
        return {"first": first, "last": last, "days": len(self.metrics[metric]), "sources": self.sources(metric)}

    def unit(self, metric: str) -> str:
        """The one that the user's own files have."""
        return next((each.units[metric] for each in self.imports if metric in each.units), METRICS[metric].unit)


def ranked(imports: Iterable[Import]) -> list[Import]:
    return sorted(imports, key=lambda each: (each.made_at, each.created_at), reverse=True)


def _basis(zone: str, imports: Sequence[Import]) -> str:
    return hashlib.sha256(" ".join([zone, *(each.pk.hex for each in imports)]).encode()).hexdigest()


def of(user: User, heartbeat: Callable[[], None] | None = None) -> Health:
    """After a change of zone or a deletion, the first to ask waits while the days are cut again."""
    imports = ranked(access.counted_imports(user))
    cached = Summary.objects.filter(owner=user, basis=_basis(user.time_zone, imports)).values_list("data", flat=True)
    if not imports:
        metrics = {}
    elif data := cached.first():
        metrics = orjson.loads(data)
    else:
        metrics = worked_out(user.time_zone, imports, heartbeat)
        keep(user, imports, metrics)
    return Health(user.zone, imports, metrics)


def keep(user: User, imports: Sequence[Import], metrics: Metrics) -> None:
    row = {"basis": _basis(user.time_zone, imports), "data": orjson.dumps(metrics)}
    with access.locked(user.pk):
        if set(access.counted_imports(user).only("pk")) == set(imports):  # Or what was just deleted would come back.
            Summary.objects.update_or_create(owner=user, defaults=row)


def worked_out(zone: str, imports: Sequence[Import], heartbeat: Callable[[], None] | None = None) -> Metrics:
    with tempfile.TemporaryFile() as file:
        for piece in _pieces(imports, heartbeat):
            piece.write(file)
        file.flush()
        complete: list[dict[str, Any]] = [each.spans if each.is_whole else {} for each in imports]
        job = {"zone": zone, "pieces": file.fileno(), "complete": complete}
        try:
            reply = child.run(
                f"{__package__}.summing", job, seconds=SECONDS, memory=MEMORY, heartbeat=heartbeat, files=[file]
            )
        except child.Refused as error:
            raise Conflict(str(error)) from None
    metrics: Metrics = reply["metrics"]
    return metrics


def _pieces(imports: Sequence[Import], heartbeat: Callable[[], None] | None) -> Iterator[Piece]:
    """By metric, period and rank. A block that several imports share comes once, with the best of their ranks."""
    order: list[tuple[str, int, int, int]] = []
    seen: set[int] = set()
    for rank, job in enumerate(imports):
        fresh = [row for row in job.blocks.values_list("metric", "period", "pk") if row[2] not in seen]
        order += [(metric, period, rank, pk) for metric, period, pk in fresh]
        seen.update(pk for *_, pk in fresh)
    order.sort()
    for at in range(0, len(order), BLOCKS_AT_ONCE):
        batch = order[at : at + BLOCKS_AT_ONCE]
        blocks = Block.objects.in_bulk([pk for *_, pk in batch])
        for _, period, rank, pk in batch:
            if block := blocks.get(pk):
                series = Series(block.metric, block.source, block.variant, block.is_dated)
                yield Piece(series, period, bytes(block.data), rank)
        if heartbeat:
            heartbeat()


def difference(before: Metrics, after: Metrics) -> dict[str, int]:
    """How many days gained a metric, and how many others have another value."""
    new, changed = set[int](), set[int]()
    for metric in before.keys() | after.keys():
        old, now = ({row[0]: row for row in side.get(metric, ())} for side in (before, after))
        new |= now.keys() - old.keys()
        changed |= {day for day, row in old.items() if now.get(day) != row}
    return {"new_days": len(new), "changed_days": len(changed - new)}
