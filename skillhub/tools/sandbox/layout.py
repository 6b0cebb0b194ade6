"""What a command sees of this machine, as options for bubblewrap. Whatever is not named here is not there."""

import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

import skillhub
from skillhub.tools.sandbox import limits

WORK, SKILL = "/work", "/skill"
WRITABLE = (WORK, "/tmp", "/dev/shm")
# Not the whole of /usr, which also has /usr/local/etc and /usr/src/app.
_SHOWN = [
    Path(prefix, name)
    for prefix in ("/", "/usr", "/usr/local")
    for name in ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share")
] + [Path("/etc", name) for name in ("alternatives", "fonts", "ld.so.cache")]


def system() -> Iterator[str]:
    for path in _SHOWN:
        yield from ("--symlink", str(path.readlink()), str(path)) if path.is_symlink() else _bound(path)
    for folder in _ours_in_sight():
        yield from _emptied(str(folder))
    # Through /proc/1/mem, a command could stop the first process from dying with Skillhub.
    yield from ("--proc", "/proc", *_emptied("/proc/1"), "--dev", "/dev")
    for name in WRITABLE:
        yield from ("--size", str(limits.DISK_BYTES), "--tmpfs", name)


def _bound(path: Path) -> tuple[str, ...]:
    return ("--ro-bind-try", str(path), str(path))


def _emptied(folder: str) -> tuple[str, ...]:
    return ("--tmpfs", folder, "--remount-ro", folder)


def _ours_in_sight() -> list[Path]:
    """Skillhub's own folders, where they lie among the system's programs."""
    data = {Path(each).resolve() for each in (settings.DATA_DIR, settings.MODELS_DIR)}
    places = [Path(skillhub.__file__).parent, settings.BUILT_IN_SKILLS_DIR.parent, Path.home(), Path.cwd()]
    if sys.prefix != sys.base_prefix:
        places.append(Path(sys.prefix))
    # A service account's home may be /usr/sbin itself.
    ours = data | ({place.resolve() for place in places} - set(_SHOWN))
    hidden = {_reachable(each) for each in ours if each.is_dir() and any(map(each.is_relative_to, _SHOWN))}
    return [each for each in hidden if hidden.isdisjoint(each.parents)]


def _reachable(folder: Path) -> Path:
    """Under root, bubblewrap runs as nobody, and cannot cover a folder inside one that is closed to others."""
    closed = [each for each in folder.parents if not each.stat().st_mode & stat.S_IXOTH]
    return closed[-1] if closed and os.geteuid() == 0 else folder
