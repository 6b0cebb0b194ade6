"""Deals blocks out to slides. Text can run off a slide, so its height is estimated here. Sizes are in points."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TypeVar

import regex

from skillhub.files.child import Refused
from skillhub.files.writers.blocks import Block, Code, Heading, Paragraph, Span, Spans, Table, plain, width

WIDTH, HEIGHT = 864, 390.0  # Of the room below a slide's title.
TEXT_SIZE, SMALL_SIZE, INDENT, GAP = 20, 14, 28, 8
LINE_HEIGHT, CHARACTER_WIDTH, CODE_WIDTH = 1.22, 0.56, 0.62  # In font sizes, on the safe side.
CELL_MARGIN = 7.2
MAX_COLUMNS = 12
MAX_UNITS = 1000  # No slide holds more words, lines or rows than this.
_WORD = regex.compile(r"[^\s\p{ea=W}]{1,30} *|.", regex.DOTALL)
Part = Paragraph | Code | Table
T = TypeVar("T")


@dataclass
class Slide:
    title: Spans
    parts: list[Part] = field(default_factory=list)


def height(part: Part) -> float:
    match part:
        case Paragraph():
            return _height(plain(part.spans), TEXT_SIZE, WIDTH - INDENT * (part.depth + part.quoted)) + GAP
        case Code():
            return _height(part.text, SMALL_SIZE, WIDTH, CODE_WIDTH) + GAP
    return sum(row_heights(part)) + 2 * GAP


def row_heights(table: Table) -> list[float]:
    rooms = [share * WIDTH for share in table.shares()]
    return [
        max(_height(plain(cell), SMALL_SIZE, room) for cell, room in zip(row, rooms, strict=True)) + CELL_MARGIN
        for row in table.rows
    ]


def _height(text: str, size: float, room: float, character_width: float = CHARACTER_WIDTH) -> float:
    columns = max(1, (room - 2 * CELL_MARGIN) // (size * character_width))
    return sum(max(1, math.ceil(width(line) / columns)) for line in text.split("\n")) * size * LINE_HEIGHT


def slides(title: str, blocks: list[Block]) -> list[Slide]:
    """A heading of the top three levels or a rule starts a slide. One that is full goes on under the same title."""
    dealt, heading, used = list[Slide](), [Span(title)], math.inf
    for block in blocks:
        if isinstance(block, Heading) and block.level <= 3:
            dealt.append(Slide(heading := block.spans))
            used = 0
        elif isinstance(block, Heading | Part):
            part = (
                Paragraph([replace(span, bold=True) for span in block.spans]) if isinstance(block, Heading) else block
            )
            for piece in _pieces(part):
                if used + height(piece) > HEIGHT:
                    dealt.append(Slide(heading))
                    used = 0
                dealt[-1].parts.append(piece)
                used += height(piece)
        else:
            used = math.inf
    return dealt


def _pieces(part: Part) -> Iterator[Part]:
    """Each as much as fits on one slide."""
    if isinstance(part, Table) and len(part.alignments) > MAX_COLUMNS:
        raise Refused(f"A table on a slide can have {MAX_COLUMNS} columns at most. Split it, or make an xlsx.")
    if height(part) <= HEIGHT:
        yield part
        return
    match part:
        case Table():
            yield from _filled(part.rows[1:], lambda rows, _: replace(part, rows=[part.rows[0], *rows]))
        case Code():
            yield from _filled(
                regex.findall(r".{1,500}\n?|\n", part.text), lambda lines, _: Code("".join(lines).removesuffix("\n"))
            )
        case Paragraph():
            words = [replace(span, text=word) for span in part.spans for word in _WORD.findall(span.text)]
            yield from _filled(
                words, lambda some, start: replace(part, spans=_joined(some), item=None if start else part.item)
            )


def _filled(units: list[T], make: Callable[[list[T], int], Part]) -> Iterator[Part]:
    """`make` is given some units, and the index of the first of them."""
    start = 0
    while True:
        count = _fitting(units[start : start + MAX_UNITS], start, make)
        if not count:
            raise Refused("A row of a table is too tall for a slide. Shorten it, or make a docx.")
        yield make(units[start : start + count], start)
        if (start := start + count) == len(units):
            return


def _fitting(units: list[T], start: int, make: Callable[[list[T], int], Part]) -> int:
    return bisect(range(1, len(units) + 1), HEIGHT, key=lambda count: height(make(units[:count], start)))


def _joined(words: Spans) -> Spans:
    runs = groupby(words, lambda word: replace(word, text=""))
    return [replace(style, text=plain(list(run))) for style, run in runs]
