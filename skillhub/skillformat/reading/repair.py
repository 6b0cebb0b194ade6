"""Frontmatter that is not valid YAML, read one field at a time so that a mistake stays in its own field."""

import json
import re
from collections.abc import Iterator, Sequence

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, quoted
from ..source import indent_of
from .keys import KNOWN_KEYS, fold
from .yamltext import BadYaml, Entry, YamlReader, storable

_FIELD = re.compile(r"""["']?(\w[\w .-]{0,63}+)["']?[:：](?!//)""")
_NESTED = re.compile(r"(\s*+(?:- ++)?+(?:[\w-]++: ++)?+)(.*)")
_LAYOUT = re.compile(r"^[\s-]*+(?:[\w-]++:\s*+)?")
_BLOCK_MARK = re.compile(r"[|>][-+]?(?:\s++|$)")
_JOINED = re.compile(r"(?<=[.。!！?？])(?:license|version|origin|author|homepage|tags): \S")
_QUOTES = {'"', "'", "`"}
_PROSE_KEYS = {"description", "whentouse"}


def with_plain_spaces(lines: list[str], first_row: int, warnings: list[Problem]) -> list[str]:
    """Text copied from a web page has no-break spaces, which YAML takes for part of a value."""
    plain = [
        _LAYOUT.sub(lambda layout: layout[0].replace("\xa0", " "), line) if "\xa0" in line else line for line in lines
    ]
    if plain != lines:
        index = next(index for index, line in enumerate(lines) if line != plain[index])
        message = _("No-break spaces here were read as plain ones. Retype them, or other agents will misread the file.")
        warnings.append(Problem(first_row + index + 1, message))
    return plain


def read_leniently(
    reader: YamlReader, lines: Sequence[str], first_row: int, warnings: list[Problem]
) -> Iterator[Entry]:
    for rows in _split_fields(lines, first_row):
        field = lines[rows.start - first_row : rows.stop - first_row]
        try:
            yield from reader.read(field, rows.start)
        except BadYaml:
            entry, advice = _repair(reader, field, rows)
            warnings.append(Problem(entry.line, advice))
            yield entry


def _is_filler(line: str) -> bool:
    return not line.strip() or line.startswith("#")


def _split_fields(lines: Sequence[str], first_row: int) -> Iterator[range]:
    start = stop = None
    for row, line in enumerate(lines, first_row):
        if _is_filler(line) or (start is None and line.lstrip().startswith("#")):
            continue
        if _FIELD.match(line):
            if start is not None and stop is not None:
                yield range(start, stop)
            start = row
        elif start is None or (row != stop and not line[0].isspace() and line[0] not in "-]}"):
            raise _stray_line(row)
        stop = row + 1
    if start is not None and stop is not None:
        yield range(start, stop)


def _stray_line(row: int) -> SkillFileError:
    return SkillFileError(
        _(
            'This line is in the frontmatter but is not "key: value". If it continues the value above, '
            'indent it. If the instructions start here, put a "---" line before them.'
        ),
        row + 1,
    )


def _repair(reader: YamlReader, field: Sequence[str], rows: range) -> tuple[Entry, str]:
    match = _FIELD.match(field[0])
    assert match is not None
    key, first = match[1].strip(), field[0][match.end() :].strip()
    if not first or first.startswith("#"):
        return _repair_nested(reader, key, field, rows)
    if entry := _try(reader, [f"{key}: {first}", *field[1:]], rows):
        return entry, _('%(key)s needs a plain colon and a space after it. Write "%(other_key)s: ".') % {
            "key": quoted(key),
            "other_key": key,
        }
    return _repair_text(key, first, field, rows)


def _try(reader: YamlReader, lines: Sequence[str], rows: range) -> Entry | None:
    try:
        entries = reader.read(lines, rows.start)
    except BadYaml:
        return None
    return entries[0] if len(entries) == 1 else None


def _repair_text(key: str, first: str, field: Sequence[str], rows: range) -> tuple[Entry, str]:
    if fold(key) not in _PROSE_KEYS:
        for row, line in enumerate(field[1:], rows.start + 1):
            if not _is_filler(line) and not line[0].isspace() and line[0] not in "]}":
                raise _stray_line(row)
    if mark := _BLOCK_MARK.match(first):
        first = first[mark.end() :]
    text = " ".join(line.strip() for line in [first, *field[1:]] if not _is_filler(line.lstrip()))
    if joined := _JOINED.search(text):
        entry = Entry(key, _unquote(text[: joined.start()], rows.start), rows, joined=text[joined.start() :])
        return entry, _("%(joined)s has run into the end of %(key)s. Move it to a line of its own.") % {
            "joined": quoted(entry.joined),
            "key": quoted(key),
        }
    advice = _(
        "The value of %(key)s is not valid YAML, so it was read as plain text. Put it in single quotes, "
        "and write any single quote inside it twice."
    ) % {"key": quoted(key)}
    return Entry(key, _unquote(text, rows.start), rows), advice


def _unquote(text: str, row: int) -> str:
    if text.startswith('"'):
        try:
            decoded = json.loads(text)  # JSON writes an emoji as two escapes, which YAML refuses.
        except ValueError:
            pass
        else:
            return storable(decoded, row + 1)
    quote = text[:1]
    if quote in _QUOTES:
        # `a` or `b` starts and ends with a backtick without being wrapped in them.
        if len(text) > 1 and text.endswith(quote) and (quote != "`" or text.count("`") == 2):
            return text[1:-1]
        if text.count(quote) == 1:
            return text[1:]
    return text


def _repair_nested(reader: YamlReader, key: str, field: Sequence[str], rows: range) -> tuple[Entry, str]:
    """Try the indentation first, then quoting the values that cannot be read by themselves."""
    items = [indent_of(line).replace("\t", "  ") + line.lstrip() for line in field[1:]]
    if all(line.lstrip().startswith(("- ", "#")) for line in items if line.strip()):
        items = [line.lstrip() for line in items]
    if entry := _try(reader, [f"{key}:", *items], rows):
        return entry, _("The lines of %(key)s are not indented evenly with spaces. Align them.") % {"key": quoted(key)}
    if fold(key) in _PROSE_KEYS:
        return _repair_text(key, "", field, rows)
    items = [_quote_if_broken(reader, line, row) for row, line in enumerate(items, rows.start + 1)]
    if entry := _try(reader, [f"{key}:", *items], rows):
        advice = _("A value under %(key)s is not valid YAML, so it was read as plain text. Put it in quotes.") % {
            "key": quoted(key)
        }
        return entry, advice
    advice = _("The lines of %(key)s are not valid YAML. Check their indentation, dashes and quotes.") % {
        "key": quoted(key)
    }
    if fold(key) in KNOWN_KEYS:
        raise SkillFileError(advice, rows.start + 1)
    return Entry(key, "\n".join(field[1:]), rows), advice


def _quote_if_broken(reader: YamlReader, line: str, row: int) -> str:
    match = _NESTED.match(line)
    if match is None or not match[1].strip():
        return line
    try:
        reader.read([f"key: {match[2]}"], row)
    except BadYaml:
        return match[1] + json.dumps(_unquote(match[2].strip(), row), ensure_ascii=False)
    return line
