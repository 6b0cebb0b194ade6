"""`skillhub export`: writes into a folder on this machine, through no link and over no different file."""

import stat
import uuid
from collections.abc import Iterator
from pathlib import Path

from django.utils.translation import gettext as _

from skillhub.skillformat import Exported, Problem
from skillhub.transfer.exporting import PRE_APPROVAL, Export
from skillhub.transfer.terminal import harmless, located


class InTheWay(Exception):
    pass


def write_all(root: Path, export: Export, *, overwrite: bool) -> int:
    """Returns how many skills were written. The others are in `export.failures`."""
    root.mkdir(parents=True, exist_ok=True)
    written = 0
    for exported in export.folders():
        try:
            _write(root, exported, overwrite)
            written += 1
        except InTheWay as error:
            export.failures.append((exported.folder, Problem(None, str(error))))
        except OSError as error:
            export.failures.append(
                (
                    exported.folder,
                    Problem(None, _("This cannot be written: %(strerror)s.") % {"strerror": error.strerror}),
                )
            )
    return written


def remarks_on(export: Export) -> Iterator[str]:
    yield from (located(f"{folder}/SKILL.md", "warning", problem) for folder, problem in export.warnings)
    if export.pre_approving:
        yield harmless(f"warning: {PRE_APPROVAL} {', '.join(export.pre_approving)}.")
    yield from (located(folder, "error", problem) for folder, problem in export.failures)


def _write(root: Path, exported: Exported, overwrite: bool) -> None:
    """If anything is in the way, none of the skill's files is written."""
    files = {Path(exported.folder, path): data for path, data in exported.files.items()}
    needed = {path: data for path, data in files.items() if _needs_writing(root, path, data, overwrite)}
    for path, data in needed.items():
        target = root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        # Written beside it and renamed, so that a full disk spares the old file, and its hard links keep their text.
        draft = target.with_name(f".{uuid.uuid4().hex}")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _needs_writing(root: Path, path: Path, data: bytes, overwrite: bool) -> bool:
    for step in [*reversed(path.parents[:-1]), path]:
        try:
            status = (root / step).lstat()
        except FileNotFoundError:
            return True
        if stat.S_ISLNK(status.st_mode):
            raise InTheWay(f"{step} is a link, and links are never followed. Remove it.")
        if not (stat.S_ISREG if step == path else stat.S_ISDIR)(status.st_mode):
            raise InTheWay(f"{step} is there, but is not a {'file' if step == path else 'folder'}. Move it away.")
    if status.st_size == len(data) and (root / path).read_bytes() == data:
        return False
    if not overwrite:
        raise InTheWay(f"{path} is already there, and differs. Pass --overwrite to replace it.")
    return True
