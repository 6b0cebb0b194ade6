"""The little of Markdown's structure that reading a skill needs."""

import re
from collections.abc import Iterable, Sequence

_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+)")
_RULE = re.compile(r"-{3,}+|\*{3,}+|_{3,}+|={3,}+")


def fenced_rows(lines: Sequence[str]) -> tuple[set[int], int | None]:
    """The rows in code blocks, fences included, and the row of a fence that is never closed."""
    rows: set[int] = set()
    fence, opened = "", None
    for row, line in enumerate(lines):
        if fence:
            rows.add(row)
            text = line.strip()
            if text.startswith(fence) and not text.strip(fence[0]):
                fence, opened = "", None
        elif line and (match := _FENCE.match(line)):
            rows.add(row)
            fence, opened = match[1], row
    return rows, opened


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line.strip()) is not None


def first_paragraph(text: str) -> str:
    """The first run of prose, as one line."""
    lines = text.split("\n")
    fenced, _ = fenced_rows(lines)
    paragraph: list[str] = []
    for row, line in enumerate(map(str.strip, lines)):
        if line and row not in fenced and not line.startswith(("#", "<!--")) and not is_rule(line):
            paragraph.append(line)
        elif paragraph:
            break
    return " ".join(paragraph)


def first_match(pattern: re.Pattern[str], lines: Iterable[str]) -> int | None:
    """The number of the first line that holds the pattern."""
    return next((number for number, line in enumerate(lines, 1) if line and pattern.search(line)), None)
