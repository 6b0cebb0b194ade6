"""A three-way merge, line by line, that keeps both sides where they conflict."""

import posixpath
import sys
from dataclasses import dataclass, replace

from skillhub.library.agents import MAX_SKILLS
from skillhub.library.files import StoredFiles, as_text
from skillhub.library.models import SkillVersion
from skillhub.skillformat import diff
from skillhub.skillformat.agents import AgentFile, parse_agent
from skillhub.skillformat.source import BOM, lines_of

OURS, BETWEEN, THEIRS = "<<<<<<< yours", "=======", ">>>>>>> upstream"


@dataclass(frozen=True)
class Merged:
    text: str
    files: dict[str, bytes]
    conflicts: list[str]  # Paths.


def has_conflict(text: str) -> bool:
    return {OURS, THEIRS} <= set(lines_of(text))


def merge_versions(base: SkillVersion, ours: SkillVersion, theirs: SkillVersion) -> Merged:
    """A file that one side removed and the other changed stays. Of two binary files, theirs is put beside ours."""
    if base.skill.is_agent:
        return _merge_agents(*(parse_agent(version.text) for version in (base, ours, theirs)))
    text, is_clean = merge(base.text, ours.text, theirs.text)
    files: dict[str, bytes] = {}
    conflicts = [] if is_clean else ["SKILL.md"]
    sides = [StoredFiles(version) for version in (base, ours, theirs)]
    for path in sorted({*ours.manifest, *theirs.manifest}):
        kept, is_clean = _merge_file(path, *(side.get(path) for side in sides))
        files |= kept
        conflicts += [] if is_clean else [path]
    return Merged(text, files, conflicts)


def _merge_agents(base: AgentFile, ours: AgentFile, theirs: AgentFile) -> Merged:
    """Field by field, and ours wins where both changed one. Skills go by name: ours may be the originals of theirs."""
    role, is_clean = merge(base.role, ours.role, theirs.role)
    had, mine, yours = ({each.name for each in side.skills} for side in (base, ours, theirs))
    kept = [each for each in ours.skills if each.name not in had - yours]
    skills = (*kept, *(each for each in theirs.skills if each.name not in had | mine))
    untouched = [name for name in ("name", "description", "model") if getattr(ours, name) == getattr(base, name)]
    merged = replace(ours, role=role, skills=skills, **{name: getattr(theirs, name) for name in untouched})
    return Merged(merged.text, {}, [] if is_clean and len(skills) <= MAX_SKILLS else ["SKILL.md"])


def _merge_file(
    path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> tuple[dict[str, bytes], bool]:
    if base in (ours, theirs) or ours == theirs:
        data = theirs if ours == base else ours
        return {} if data is None else {path: data}, True
    if ours is None or theirs is None:
        return {path: ours or theirs or b""}, False
    was, mine, yours = (as_text(data) for data in (base or b"", ours, theirs))
    if was is None or mine is None or yours is None:
        stem, ending = posixpath.splitext(path)
        return {path: ours, f"{stem}.upstream{ending}": theirs}, False
    text, is_clean = merge(was, mine, yours)
    return {path: text.encode()}, is_clean


def merge(base: str, ours: str, theirs: str) -> tuple[str, bool]:
    """The text, with the line ends of ours, and whether it is free of conflicts."""
    if base in (ours, theirs):
        return theirs if ours == base else ours, True
    old, mine, yours = map(lines_of, (base, ours, theirs))
    in_mine, in_yours = _kept_rows(old, mine), _kept_rows(old, yours)
    common = [(row, in_mine[row], in_yours[row]) for row in sorted(in_mine.keys() & in_yours.keys())]
    lines: list[str] = []
    x = y = z = 0
    is_clean = True
    for next_x, next_y, next_z in [*common, (len(old), len(mine), len(yours))]:
        parts = old[x:next_x], mine[y:next_y], yours[z:next_z]
        settled = _settled(*parts)
        is_clean &= settled is not None
        lines += [OURS, *parts[1], BETWEEN, *parts[2], THEIRS] if settled is None else settled
        lines += old[next_x : next_x + 1]
        x, y, z = next_x + 1, next_y + 1, next_z + 1
    line_end = "\r\n" if ours.partition("\n")[0].endswith("\r") else "\n"
    return BOM * ours.startswith(BOM) + "".join(line + line_end for line in lines), is_clean


def _settled(old: list[str], mine: list[str], yours: list[str]) -> list[str] | None:
    return yours if mine == old else mine if yours in (old, mine) else None


def _kept_rows(old: list[str], new: list[str]) -> dict[int, int]:
    """Each row of `old` that is still in `new`, to its row there. difflib would be cubic on repetitive text."""
    if old == new:
        return {row: row for row in range(len(old))}
    before, after = ("".join(f"{line}\n" for line in side) for side in (old, new))
    lines = diff(before, after, context=sys.maxsize)
    return {line.old_number - 1: line.new_number - 1 for line in lines if line.old_number and line.new_number}
