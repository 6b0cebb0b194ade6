"""Where a file that works here breaks the Agent Skills rules, which some other agents enforce."""

import unicodedata
from collections.abc import Iterator

from skillhub.core.words import gettext as _

from ..names import is_portable_name, portable_name
from ..problems import Problem, abridge, in_order, listed, quoted
from ..source import Source
from .frontmatter import Frontmatter
from .keys import KNOWN_KEYS, MAX_COMPATIBILITY_LENGTH, MAX_DESCRIPTION_LENGTH, STANDARD_KEYS, fold
from .yamltext import Entry

_STANDARD = {fold(key): key for key in STANDARD_KEYS}


def portability(source: Source, frontmatter: Frontmatter | None, folder: str) -> tuple[Problem, ...]:
    problems = []
    if source.bom:
        problems.append(
            Problem(1, _("Some agents refuse a file with a byte-order mark. Save it as UTF-8 without one."))
        )
    if frontmatter is None:
        message = _("Other agents need frontmatter with a name and a description. A strict export adds it.")
        return (*problems, Problem(1, message))
    entries = {entry.key: entry for entry in frontmatter.written}
    problems += [
        *_fences(source, frontmatter),
        *_syntax(frontmatter.written),
        *_keys(entries),
        *_name(entries.get("name"), folder),
        *_lengths(entries),
    ]
    return tuple(abridge(list(in_order(problems))))


def _fences(source: Source, frontmatter: Frontmatter) -> Iterator[Problem]:
    if not source.text.startswith("---", len(source.bom)):
        yield Problem(1, _('Other agents need "---" at the very start of the file. Remove the blank space before it.'))
    for row in (source.first_row, frontmatter.closing_row):
        if source.lines[row].strip().startswith(("----", "...")):
            yield Problem(row + 1, _('Other agents need exactly three dashes here. Write "---".'))
    for row in range(source.first_row + 1, frontmatter.closing_row):
        if "---" in source.lines[row]:
            yield Problem(row + 1, _('Some agents end the frontmatter at any "---", even here. Use fewer dashes.'))


def _syntax(written: list[Entry]) -> Iterator[Problem]:
    seen = set()
    for entry in written:
        if entry.unportable_line:
            message = _(
                "Some agents refuse brackets, braces, anchors, tags or a repeated key, as in %(key)s. "
                "Write each item on a line of its own, or put the value in quotes."
            ) % {"key": quoted(entry.key)}
            yield Problem(entry.unportable_line, message)
        if entry.key in seen and fold(entry.key) not in KNOWN_KEYS:
            yield Problem(
                entry.line,
                _("%(key)s is set twice, which some agents refuse. Remove one.") % {"key": quoted(entry.key)},
            )
        seen.add(entry.key)


def _keys(entries: dict[str, Entry]) -> Iterator[Problem]:
    extra = []
    for key, entry in entries.items():
        if fold(key) not in _STANDARD:
            extra.append(key)
        elif key not in STANDARD_KEYS:
            yield Problem(
                entry.line,
                _('Other agents do not know %(key)s. Write "%(name)s".')
                % {"key": quoted(key), "name": _STANDARD[fold(key)]},
            )
    if extra:
        message = _(
            "Some agents refuse keys outside the Agent Skills standard: %(extra)s. A strict export "
            'moves them under "metadata".'
        ) % {"extra": listed(extra)}
        yield Problem(entries[extra[0]].line, message)


def _name(entry: Entry | None, folder: str) -> Iterator[Problem]:
    if entry is None or not isinstance(entry.value, str) or not (name := entry.value.strip()):
        return
    if not is_portable_name(name):
        message = _(
            "Other agents need a name of at most 64 lowercase letters, digits and single hyphens. Write "
            "%(name)s, or use a strict export."
        ) % {"name": quoted(portable_name(name))}
        yield Problem(entry.line, message)
    elif folder and unicodedata.normalize("NFKC", folder[:1000]) != unicodedata.normalize("NFKC", name):
        yield Problem(
            entry.line,
            _("Other agents need the name to match its folder, %(folder)s. Rename either.")
            % {"folder": quoted(folder)},
        )


def _lengths(entries: dict[str, Entry]) -> Iterator[Problem]:
    for key, limit in (("description", MAX_DESCRIPTION_LENGTH), ("compatibility", MAX_COMPATIBILITY_LENGTH)):
        if entry := entries.get(key):
            if not isinstance(entry.value, str):
                yield Problem(
                    entry.line, _('Other agents need "%(key)s" to be text. Write it as one sentence.') % {"key": key}
                )
            elif len(entry.value) > limit:
                message = _('"%(key)s" is over %(limit)s characters, which other agents cut or refuse. Shorten it.') % {
                    "key": key,
                    "limit": f"{limit:,}",
                }
                yield Problem(entry.line, message)
