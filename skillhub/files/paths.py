"""Paths in a workspace. They have forward slashes and no leading one, and the top folder's is empty."""

import posixpath
import re
import unicodedata

from django.utils.translation import gettext as _

from skillhub.files.errors import WorkspaceError

MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1000
MAX_DEPTH = 20
MAX_ENDING = 12
NUMBER_ROOM = len(" (10000)")
# Direction marks are here because they can disguise a file's ending.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def clean(typed: str) -> str:
    """Takes the spellings of people and models, such as `/Notes/`, `./a.txt`, `~/a.txt` and `Notes\\a.txt`."""
    if len(typed) > MAX_PATH_BYTES:
        raise WorkspaceError(_("A path can be %(limit)s bytes long at most.") % {"limit": f"{MAX_PATH_BYTES:,}"})
    if found := _CONTROLS.search(typed):
        raise WorkspaceError(
            _("A path cannot hold the control character U+%(found)s.") % {"found": f"{ord(found[0]):04X}"}
        )
    parts = [part.strip() for part in re.split(r"[/\\]", unicodedata.normalize("NFC", typed))]
    names = [part for part in parts if part not in ("", ".", "~")]
    if any(not name.strip(". ") for name in names):
        raise WorkspaceError(
            _('A path cannot hold "..". Give it from the top of the workspace, such as Notes/plan.md.')
        )
    if any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise WorkspaceError(_("A name can be %(limit)s bytes long at most.") % {"limit": MAX_NAME_BYTES})
    if len(names) > MAX_DEPTH:
        raise WorkspaceError(_("Folders can be nested %(limit)s deep at most.") % {"limit": MAX_DEPTH})
    path = "/".join(names)
    if len(key(path).encode()) > MAX_PATH_BYTES:
        raise WorkspaceError(_("A path can be %(limit)s bytes long at most.") % {"limit": f"{MAX_PATH_BYTES:,}"})
    return path


def named(typed: str) -> str:
    """A clean path of anything but the top folder."""
    if not (path := clean(typed)):
        raise WorkspaceError(_("Give the path of a file or folder in the workspace, such as Notes/plan.md."))
    return path


def name_from(text: str, ending: str = "") -> str:
    """A valid name for any title or uploaded name, which nobody typed as a path."""
    words = " ".join(_CONTROLS.sub(" ", re.sub(r"[/\\]", "-", unicodedata.normalize("NFC", text))).split())
    stem, ending = (words, ending) if ending else split_ending(words)
    room = MAX_NAME_BYTES - NUMBER_ROOM - len(ending.encode())
    stem = stem.encode()[:room].decode(errors="ignore").strip()
    return (stem if stem.strip(". ~") else "Untitled") + ending


def key(path: str) -> str:
    """Paths that differ only in letter case are one path, as on most people's computers."""
    return unicodedata.normalize("NFC", path.casefold())


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, rest: str) -> str:
    return f"{folder}/{rest}" if folder else rest


def lineage(path: str) -> list[str]:
    """`a`, `a/b` and `a/b/c` for `a/b/c`."""
    return [*lineage(parent(path)), path] if path else []


def split_ending(path: str) -> tuple[str, str]:
    stem, ending = posixpath.splitext(path)
    return (stem, ending) if len(ending) <= MAX_ENDING and " " not in ending else (path, "")
