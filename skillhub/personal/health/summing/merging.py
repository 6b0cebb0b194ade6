"""Which samples count, where imports overlap."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from skillhub.personal.health.samples import Piece, Row, Series

Spans = dict[str, dict[str, list[float]]]  # By metric and source, the first and last time.
Period = dict[Series, dict[float, Row]]


def periods(pieces: Iterable[Piece], complete: Sequence[Spans]) -> Iterator[Period]:
    """Takes one metric's pieces, by period and then by rank. `complete` has what each rank holds in full.

    There an older import has no say, so a sample that was deleted on the phone goes with the next export.
    """
    for _, group in groupby(pieces, lambda piece: piece.period):
        period: Period = defaultdict(dict)
        for piece in group:
            series = piece.series
            newer = [
                span for spans in complete[: piece.rank] if (span := spans.get(series.metric, {}).get(series.source))
            ]
            for row in piece.rows():
                if not newer or not any(first <= row[0] <= last for first, last in newer):
                    period[series].setdefault(row[0], row)
        yield period
