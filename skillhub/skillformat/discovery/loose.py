"""Markdown files outside any skill folder, most of which are not skills."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from ..reading.frontmatter import has_frontmatter
from ..reading.headings import outline_of
from ..reading.reader import parse
from ..source import Source, check_skill_size
from .folders import slug_of
from .items import Entry, Found, content_of

_PAPERWORK = re.compile(
    r"(?:readme|licen[cs]e|copying|notice|change_?log|contributing|code_of_conduct|security|agents|claude)"
    r"(?:[._-][a-z]{2}(?:[-_][a-z]{2,4})?)?"
)
# Subagents, commands and prompts have a name and a description too.
_OTHER_KINDS = re.compile(r"(?:^|/)(?:agents|commands)/[^/]++$|\.(?:agent|prompt|instructions|chatmode)\.md$")
_KEY = re.compile(r"""\s*+["']?([\w-]++)["']?\s*+[:：]""")
_SKILL_KEYS = {"name", "allowed-tools", "triggers"}
_ENDING = re.compile(r"(?:\.skill)?\.(?:md|markdown|txt|json|zip|skill|tgz|tar\.gz)$", re.IGNORECASE)


def stem_of(path: str) -> str:
    """The name that a file or an address suggests for a skill, if any."""
    stem = _ENDING.sub("", PurePosixPath(path).name)
    return "" if stem.lower() == "skill" else stem


def has_another_job(path: str) -> bool:
    return bool(_PAPERWORK.fullmatch(stem_of(path).lower()) or _OTHER_KINDS.search(path.lower()))


def looks_like_a_skill(data: bytes) -> bool:
    """Judged without parsing, so that a skill with a mistake in it is reported and not passed over."""
    source = Source(data.decode(errors="replace"))
    if has_frontmatter(source):
        keys = set()
        for line in source.lines[source.first_row + 1 :]:
            if line.strip() == "---":
                break
            if key := _KEY.match(line):
                keys.add(key[1].lower())
        return "description" in keys and not keys.isdisjoint(_SKILL_KEYS)
    outline = outline_of(source)
    headings = [source.lines[row].lower() for row in outline.instruction_headings]
    # Any document may have "## Rules" or "## Tools", but few have both.
    has_sections = any("instructions" in heading for heading in headings) or bool(headings and outline.tools)
    return outline.title == source.first_row and has_sections


def load_file(entry: Entry, source_name: str) -> Iterator[Found]:
    check_skill_size(entry.size)
    skill = parse(content_of(entry), stem_of(entry.path) or source_name, in_folder=False)
    yield Found(entry.path, slug_of(skill), skill, {})
