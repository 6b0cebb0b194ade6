"""What differs between two states of a skill, file by file."""

from dataclasses import dataclass, field

from skillhub.library.files import StoredFiles, as_text
from skillhub.skillformat import DiffLine, diff

MAX_COMPARED_BYTES, MAX_LINES = 1024 * 1024, 5000
Side = tuple[str, StoredFiles]


@dataclass(frozen=True)
class FileChange:
    path: str
    what: str
    lines: list[DiffLine] = field(default_factory=list)
    remark: str = ""


def between(old: Side | None, new: Side) -> list[FileChange]:
    (old_text, old_files), (new_text, new_files) = old or ("", None), new
    changes = [_compared("SKILL.md", "changed" if old else "added", old_text, new_text)] if old_text != new_text else []
    before, now, room = old_files.manifest if old_files else {}, new_files.manifest, MAX_COMPARED_BYTES
    for path in sorted(before.keys() | now.keys()):
        if before.get(path) == now.get(path):
            continue
        what = "added" if path not in before else "removed" if path not in now else "changed"
        size = sum(manifest[path][1] for manifest in (before, now) if path in manifest)
        if size > room:
            changes.append(
                FileChange(path, what, remark="There is too much to compare here. Export the skill to see it.")
            )
            continue
        room -= size + 10_000
        was, becomes = as_text(old_files.get(path, b"") if old_files else b""), as_text(new_files.get(path, b""))
        if was is None or becomes is None:
            changes.append(FileChange(path, what, remark="This is not a text file."))
        else:
            changes.append(_compared(path, what, was, becomes))
    return changes


def _compared(path: str, what: str, old: str, new: str) -> FileChange:
    lines = diff(old, new)
    if len(lines) > MAX_LINES:
        return FileChange(path, what, lines[:MAX_LINES], f"{len(lines) - MAX_LINES:,} more lines are not shown.")
    return FileChange(path, what, lines, "" if lines or what != "changed" else "Only the line ends differ.")
