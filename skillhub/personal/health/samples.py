"""The form in which samples are kept: fine enough to cut into days again for any time zone, and no finer.

A row is a list of numbers, of which the first is a time in seconds since 1970:

    SUM      [quarter of an hour, amount]
    MEAN     [quarter of an hour, total, count, lowest, highest]
    LAST     [time, value]
    NIGHT    [start, end], or when dated [day, minutes]
    WORKOUT  [start, minutes, km, kcal], with -1 for what is not known
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from datetime import date
from typing import IO, NamedTuple

import orjson

Row = list[float]
SLOT = 900  # Every zone's offset is a multiple of this.
HOUR, DAY = 3600, 86400
PERIOD = 32 * DAY
EPOCH = date(1970, 1, 1).toordinal()
UNKNOWN = -1.0


class Series(NamedTuple):
    metric: str
    source: str
    variant: str = ""  # A stage of sleep, or a workout's activity.
    is_dated: bool = False  # The file gave only days. Such a time is midnight in UTC, and no zone moves it.


class Piece(NamedTuple):
    """One period of one series."""

    series: Series
    period: int
    data: bytes
    rank: int = 0  # Of its import. Where two disagree, the lower wins.

    def rows(self) -> list[Row]:
        rows: list[Row] = orjson.loads(zlib.decompress(self.data))
        return rows

    def write(self, file: IO[bytes]) -> None:
        file.write(orjson.dumps([list(self.series), self.period, b64encode(self.data).decode(), self.rank]) + b"\n")


def packed(rows: list[Row]) -> bytes:
    return zlib.compress(orjson.dumps([[int(row[0]), *(round(each, 6) for each in row[1:])] for row in rows]))


def pieces_in(file: IO[bytes]) -> Iterator[Piece]:
    file.seek(0)
    for series, period, data, rank in map(orjson.loads, file):
        yield Piece(Series(*series), period, b64decode(data), rank)
