"""The lines that differ between two versions of a text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .source import lines_of

# difflib is cubic on repetitive text. Past this many steps, what is left shows as removed and added in full.
_MOST_STEPS = 500_000

Pair = tuple[int, int]


@dataclass(frozen=True, slots=True)
class DiffLine:
    kind: Literal["same", "added", "removed", "gap"]  # A gap stands for unchanged lines, and has no text.
    old_number: int | None
    new_number: int | None
    text: str


def diff(old: str, new: str, context: int = 3) -> list[DiffLine]:
    """The changes, with `context` unchanged lines around each. Empty if only line ends or a byte-order mark differ."""
    before, after = lines_of(old), lines_of(new)
    if before == after:
        return []
    result: list[DiffLine] = []
    run: list[Pair] = []
    x = y = 0
    for next_x, next_y in [*_Matcher(before, after).pairs(), (len(before), len(after))]:
        if (next_x, next_y) != (x, y):
            result += _unchanged(before, run, context if result else 0, context)
            result += (DiffLine("removed", row + 1, None, before[row]) for row in range(x, next_x))
            result += (DiffLine("added", None, row + 1, after[row]) for row in range(y, next_y))
            run = []
        run.append((next_x, next_y))
        x, y = next_x + 1, next_y + 1
    return result + _unchanged(before, run[:-1], context, 0)


def _unchanged(lines: list[str], run: list[Pair], head: int, tail: int) -> list[DiffLine]:
    def shown(pairs: list[Pair]) -> list[DiffLine]:
        return [DiffLine("same", x + 1, y + 1, lines[x]) for x, y in pairs]

    if len(run) <= head + tail:
        return shown(run)
    return [*shown(run[:head]), DiffLine("gap", None, None, ""), *shown(run[len(run) - tail :])]


class _Matcher:
    """Lines that occur once on each side are matched first (patience), then those between them (Myers)."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = old, new
        self._steps = 0

    def pairs(self) -> Iterator[Pair]:
        x = y = 0
        for next_x, next_y in self._anchors():
            yield from self._between(x, next_x, y, next_y)
            yield next_x, next_y
            x, y = next_x + 1, next_y + 1
        yield from self._between(x, len(self._old), y, len(self._new))

    def _anchors(self) -> list[Pair]:
        in_old, in_new = Counter(self._old), Counter(self._new)
        rows = {line: y for y, line in enumerate(self._new) if in_new[line] == 1 and in_old[line] == 1}
        ends: list[Pair] = []
        previous: dict[Pair, Pair | None] = {}
        for pair in ((x, rows[line]) for x, line in enumerate(self._old) if line in rows):
            length = bisect_left(ends, pair[1], key=lambda end: end[1])
            previous[pair] = ends[length - 1] if length else None
            ends[length : length + 1] = [pair]
        chain = ends[-1:]
        while chain and (link := previous[chain[-1]]):
            chain.append(link)
        return chain[::-1]

    def _between(self, x: int, x_end: int, y: int, y_end: int) -> Iterator[Pair]:
        while x < x_end and y < y_end and self._old[x] == self._new[y]:
            yield x, y
            x, y = x + 1, y + 1
        tail = 0
        while x < x_end and y < y_end and self._old[x_end - 1] == self._new[y_end - 1]:
            x_end, y_end, tail = x_end - 1, y_end - 1, tail + 1
        old, new = self._old[x:x_end], self._new[y:y_end]
        if not set(old).isdisjoint(new):
            yield from ((x + dx, y + dy) for dx, dy in self._shortest_edit(old, new))
        yield from ((x_end + offset, y_end + offset) for offset in range(tail))

    def _shortest_edit(self, old: list[str], new: list[str]) -> list[Pair]:
        rounds = [{1: 0}]  # For each number of edits, the furthest x on each diagonal x - y.
        while self._steps < _MOST_STEPS:
            last, edits = rounds[-1], len(rounds) - 1
            rounds.append({})
            for diagonal in range(-edits, edits + 1, 2):
                start = x = _step(last, diagonal)[1]
                while x < len(old) and x - diagonal < len(new) and old[x] == new[x - diagonal]:
                    x += 1
                rounds[-1][diagonal] = x
                self._steps += 1 + x - start
                if x >= len(old) and x - diagonal >= len(new):
                    return _trace_back(rounds, diagonal)
        return []


def _step(last: dict[int, int], diagonal: int) -> Pair:
    """The diagonal that this one is best reached from, and the x that it is reached at."""
    by_adding, by_removing = last.get(diagonal + 1, -1), last.get(diagonal - 1, -2) + 1
    return (diagonal + 1, by_adding) if by_adding >= by_removing else (diagonal - 1, by_removing)


def _trace_back(rounds: list[dict[int, int]], diagonal: int) -> list[Pair]:
    pairs: list[Pair] = []
    for index in range(len(rounds) - 1, 0, -1):
        origin, start = _step(rounds[index - 1], diagonal)
        pairs += ((x, x - diagonal) for x in reversed(range(start, rounds[index][diagonal])))
        diagonal = origin
    return pairs[::-1]
