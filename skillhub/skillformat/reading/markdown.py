"""The little of Markdown's structure that reading a skill needs."""

import re
from collections.abc import Iterable, Sequence

_FENCE = re.compile(r"\s*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+)")
_RULE = re.compile(r"-{3,}+|\*{3,}+|_{3,}+|={3,}+")
_LABEL = re.compile(r"(?:[-*>] ++)?(?:\*\*|__)[^*_:：]{1,30}+(?:[:：](?:\*\*|__)|(?:\*\*|__)[:：])\s*+")
_DESCRIPTION = re.compile(r"[-*>_ ]++(?:description|summary|purpose|overview)[*_:：\s]++", re.IGNORECASE)
_DESCRIBING = re.compile(r"\b(?:description|summary|purpose|overview|goal|use|when)\b", re.IGNORECASE)
_LONGEST_FACT = 80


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


def is_aside(line: str) -> bool:
    """A badge, or a short labelled fact such as "**Version:** 2", neither of which says what a skill does."""
    line = line.strip()
    if label := _LABEL.match(line):
        value = line[label.end() :]
        is_fact = len(value) <= _LONGEST_FACT or " " not in value
        return is_fact and not value.endswith(tuple(".!?。！？")) and not _DESCRIBING.search(label[0])
    return line.startswith(("![", "[!["))


def without_description_label(line: str) -> str:
    label = _LABEL.match(line)
    return line[label.end() :] if label and _DESCRIPTION.fullmatch(label[0]) else line


def first_paragraph(text: str) -> str:
    """The first run of prose, as one line."""
    lines = text.split("\n")
    fenced, _ = fenced_rows(lines)
    paragraph: list[str] = []
    for row, line in enumerate(lines):
        line = without_description_label(line.strip())
        if line and row not in fenced and not (line.startswith(("#", "<!--")) or is_rule(line) or is_aside(line)):
            paragraph.append(line)
        elif paragraph:
            break
    return " ".join(paragraph)


def first_match(pattern: re.Pattern[str], lines: Iterable[str]) -> int | None:
    """The number of the first line that holds the pattern."""
    return next((number for number, line in enumerate(lines, 1) if line and pattern.search(line)), None)
