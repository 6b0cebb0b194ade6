"""YAML read as text, lists and maps, within limits, noting where each top-level key stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import yaml

from skillhub.core.text import UNSTORABLE
from skillhub.core.words import gettext as _

from ..problems import SkillFileError
from .keys import fold
from .markdown import first_match

MAX_DEPTH = 20
MAX_NODES = 10_000

Value: TypeAlias = "str | list[Value] | dict[str, Value]"

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# YAML counts these as line breaks and editors do not, which would shift every row after them.
_ODD_BREAKS = re.compile("[\x85\u2028\u2029]")
_DEEP_BRACKETS = re.compile(r"[\[{]{100}")


class BadYaml(Exception):
    """A mistake of syntax, which a repair may get past."""


@dataclass(frozen=True)
class Entry:
    key: str
    value: Value
    rows: range
    comment: str = ""  # The one that follows the value on its last line.
    joined: str = ""  # Another field that had run into this one's line.
    unportable_line: int | None = None  # The first with YAML that the Agent Skills validator refuses.
    packed: bool = False  # It stands in the metadata of a strict export, not at the top level.

    @property
    def line(self) -> int:
        return self.rows.start + 1


def storable(text: str, line: int) -> str:
    if UNSTORABLE.search(text):
        raise SkillFileError(_("An escape here stands for NUL or for half of a character. Remove it."), line)
    return text


def last_entry(entries: Sequence[Entry], key: str) -> Entry | None:
    """The one that counts: other agents take the last, and see only the usual spelling."""
    folded = fold(key)
    rivals = [entry for entry in entries if fold(entry.key) == folded]
    return ([entry for entry in rivals if entry.key == key] or rivals)[-1] if rivals else None


def member(value: "Value | None", key: str) -> "Value | None":
    members = value.items() if isinstance(value, dict) else ()
    return next((found for name, found in members if fold(name) == fold(key)), None)


def as_boolean(value: "Value | None") -> bool | None:
    return _BOOLEANS.get(value.strip().casefold()) if isinstance(value, str) else None


def _too_deep(line: int) -> SkillFileError:
    return SkillFileError(_("Values are nested more than %(limit)s deep. Flatten them.") % {"limit": MAX_DEPTH}, line)


class YamlReader:
    """One per file, so that the limits hold across all attempts to read and repair it.

    It works on parser events: PyYAML's own composer recurses without bound, in C, and its constructor turns
    1.10 into 1.1.
    """

    def __init__(self) -> None:
        self._anchors: set[str] = set()
        self._nodes = 0
        self._events: Iterator[yaml.Event] = iter(())
        self._first_row = 0
        self._row = 0
        self._end = (0, 0)
        self._unportable_line: int | None = None

    def read(self, lines: Sequence[str], first_row: int) -> list[Entry]:
        self._events = yaml.parse(_ODD_BREAKS.sub(" ", "\n".join(lines)) + "\n", Loader=_LOADER)
        self._first_row = self._row = first_row
        self._count(first_row + 1)
        try:
            return list(self._entries(lines))
        except yaml.YAMLError as error:
            # The scanner reads ahead, so it can give up on a run of brackets before any becomes an event.
            if line := first_match(_DEEP_BRACKETS, lines):
                raise _too_deep(first_row + line) from error
            raise BadYaml from error

    def _count(self, line: int) -> None:
        self._nodes += 1
        if self._nodes > MAX_NODES:
            raise SkillFileError(_("The frontmatter has too many values. Move data into the instructions."), line)

    def _entries(self, lines: Sequence[str]) -> Iterator[Entry]:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return
        if not isinstance(self._next(), yaml.MappingStartEvent):
            raise BadYaml
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            start, self._unportable_line = self._row, None
            key = self._key(event, 1)
            value = self._value(self._next(), 1)
            row, column = self._end
            rest = lines[row][column:] if column and row < len(lines) else ""
            stop = min(row + bool(column), len(lines))
            while stop > start - self._first_row + 1 and not lines[stop - 1].strip():
                stop -= 1
            comment = rest if rest.lstrip().startswith("#") else ""
            yield Entry(
                key, value, range(start, self._first_row + stop), comment, unportable_line=self._unportable_line
            )
        next(self._events)
        if not isinstance(next(self._events), yaml.StreamEndEvent):
            raise BadYaml

    def _next(self) -> yaml.Event:
        event = next(self._events)
        start, end = event.start_mark, event.end_mark
        assert start is not None
        assert end is not None
        self._row = self._first_row + start.line
        # The end of a block list or map has no width, and lies beyond any comments that follow it.
        if start.index != end.index or isinstance(event, yaml.ScalarEvent):
            self._end = (end.line, end.column)
        return event

    def _key(self, event: yaml.Event, depth: int) -> str:
        key = self._value(event, depth)
        if not isinstance(key, str):
            raise BadYaml
        return key

    def _value(self, event: yaml.Event, depth: int) -> Value:
        self._check(event, depth)
        if isinstance(event, yaml.ScalarEvent):
            return storable(event.value, self._row + 1)
        if isinstance(event, yaml.SequenceStartEvent):
            items = []
            while not isinstance(event := self._next(), yaml.SequenceEndEvent):
                items.append(self._value(event, depth + 1))
            return items
        pairs = {}
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            key = self._key(event, depth + 1)
            if key in pairs:
                self._note_unportable()
            pairs[key] = self._value(self._next(), depth + 1)
        return pairs

    def _note_unportable(self) -> None:
        self._unportable_line = self._unportable_line or self._row + 1

    def _check(self, event: yaml.Event, depth: int) -> None:
        line = self._row + 1
        self._count(line)
        if depth > MAX_DEPTH:
            raise _too_deep(line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in self._anchors:
                raise SkillFileError(_("YAML aliases (*name) are not allowed. Write the value out in full."), line)
            raise BadYaml  # Prose that starts with *emphasis*.
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            self._anchors.add(event.anchor)
        if getattr(event, "flow_style", None) or getattr(event, "anchor", None) or getattr(event, "tag", None):
            self._note_unportable()
        if getattr(event, "tag", None) not in {None, "tag:yaml.org,2002:str"}:
            raise BadYaml  # Prose that starts with "!" would lose its first word.
