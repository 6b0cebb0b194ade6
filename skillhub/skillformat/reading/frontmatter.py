"""Where a file's frontmatter is, and which entries it holds."""

import re
from collections import defaultdict
from dataclasses import dataclass

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, abridge, quoted
from ..source import Source, indent_of
from .keys import KNOWN_KEYS, fold
from .packed import Packed, read_packed, unpack
from .repair import read_leniently, with_plain_spaces
from .yamltext import BadYaml, Entry, YamlReader, last_entry

_DASHES = re.compile(r"\s*+-{3,}+\s*+(?:#.*)?")
_NAME = re.compile(r"\s*+name\s*+:", re.IGNORECASE)
_LINES_SEARCHED_FOR_MISPLACED = 12


@dataclass(frozen=True)
class Frontmatter:
    closing_row: int
    indent: str
    written: list[Entry]  # As they stand in the file.
    packed: Packed | None
    entries: list[Entry]  # With what a strict export packed put back.
    known: dict[str, Entry]  # By the key's usual spelling.
    warnings: list[Problem]

    def find(self, key: str) -> Entry | None:
        return last_entry(self.entries, key)

    def text(self, key: str) -> str:
        entry = self.find(key)
        return entry.value.strip() if entry and isinstance(entry.value, str) else ""


def has_frontmatter(source: Source) -> bool:
    return any(_DASHES.fullmatch(line) for line in source.lines[source.first_row : source.first_row + 1])


def refuse_misplaced(source: Source) -> None:
    """Read as Markdown, such a file would lose its tools and its restrictions without a sign."""
    top = source.lines[source.first_row : source.first_row + _LINES_SEARCHED_FOR_MISPLACED]
    if top and _NAME.match(top[0]) and any(_DASHES.fullmatch(line) for line in source.lines):
        raise SkillFileError(_('The frontmatter has no opening line. Put "---" above this one.'), source.first_row + 1)
    for index, line in enumerate(top):
        if line.lstrip().startswith("## "):
            return
        if _DASHES.fullmatch(line) and any(_NAME.match(line) for line in top[index + 1 : index + 2]):
            raise SkillFileError(
                _("The frontmatter must come first in the file. Remove the text above it, or move that text below it."),
                source.first_row + index + 1,
            )


def read_frontmatter(source: Source) -> Frontmatter:
    start = source.first_row + 1
    rest = source.lines[start:]
    indent = next((indent_of(line) for line in rest if line.strip() and not line.lstrip().startswith("#")), "")
    length = _length(rest, indent)
    if length is None:
        raise SkillFileError(_('The frontmatter that opens here is never closed. Put a "---" line after it.'), start)
    warnings: list[Problem] = []
    lines = with_plain_spaces([line.removeprefix(indent) for line in rest[:length]], start, warnings)
    reader = YamlReader()
    try:
        written = reader.read(lines, start)
    except BadYaml:
        written = list(read_leniently(reader, lines, start, warnings))
    packed = read_packed(source, written)
    entries = unpack(packed, written, warnings) if packed else written
    known = _known(entries, warnings)
    return Frontmatter(start + length, indent, written, packed, entries, known, abridge(warnings))


def _length(lines: list[str], indent: str) -> int | None:
    # Indented dashes may be part of a value, so they close the block only if nothing else does.
    indented = None
    for row, line in enumerate(lines):
        if line.rstrip() == "..." or _DASHES.fullmatch(line):
            if len(indent_of(line)) <= len(indent) + 1:
                return row
            indented = row if indented is None else indented
    return indented


def _known(entries: list[Entry], warnings: list[Problem]) -> dict[str, Entry]:
    found = defaultdict(list)
    for entry in entries:
        if key := KNOWN_KEYS.get(fold(entry.key)):
            found[key].append(entry)
    known = {}
    for key, rivals in found.items():
        known[key] = winner = last_entry(rivals, key) or rivals[-1]
        message = _("%(key)s is also set on line %(line)s, which is the one that counts. Remove one of them.") % {
            "key": quoted(key),
            "line": winner.line,
        }
        warnings.extend(Problem(entry.line, message) for entry in rivals if entry is not winner)
    return known
