"""What differs between two states of a skill, file by file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from skillhub.library.files import as_text, manifest_of
from skillhub.skillformat import DiffLine, diff

MAX_COMPARED_BYTES, MAX_LINES = 1024 * 1024, 5000  # Each for all the files together.
Side = tuple[str, Mapping[str, bytes]]


@dataclass(frozen=True)
class FileChange:
    path: str
    what: str
    lines: list[DiffLine] = field(default_factory=list)
    remark: str = ""
    is_whole: bool = True

    @property
    def verdict(self) -> str:
        return verdict_on(self.what)


def verdict_on(what: str) -> str:
    verdicts = {"added": _("added."), "changed": _("changed."), "removed": _("removed."), "unchanged": _("unchanged.")}
    return verdicts[what]


def between(old: Side | None, new: Side) -> list[FileChange]:
    (old_text, old_files), (new_text, new_files) = old or ("", {}), new
    changes = []
    if old_text != new_text:
        changes.append(_compared("SKILL.md", "changed" if old else "added", old_text, new_text, MAX_LINES))
    before, now, room = manifest_of(old_files), manifest_of(new_files), MAX_COMPARED_BYTES
    for path in sorted(before.keys() | now.keys()):
        if before.get(path) == now.get(path):
            continue
        what = "added" if path not in before else "removed" if path not in now else "changed"
        size = sum(manifest[path][1] for manifest in (before, now) if path in manifest)
        if size > room:
            changes.append(FileChange(path, what, remark=_("There is too much to compare here."), is_whole=False))
            continue
        room -= size + 10_000
        was, becomes = as_text(old_files.get(path, b"")), as_text(new_files.get(path, b""))
        if was is None or becomes is None:
            changes.append(FileChange(path, what, remark=_("This is not a text file."), is_whole=False))
        else:
            changes.append(_compared(path, what, was, becomes, MAX_LINES - sum(len(each.lines) for each in changes)))
    return changes


def _compared(path: str, what: str, old: str, new: str, most: int) -> FileChange:
    lines = diff(old, new)
    if len(lines) > most:
        return FileChange(
            path,
            what,
            lines[:most],
            _("%(count)s more lines are not shown.") % {"count": f"{len(lines) - most:,}"},
            is_whole=False,
        )
    return FileChange(path, what, lines, "" if lines or what != "changed" else _("Only the line ends differ."))
