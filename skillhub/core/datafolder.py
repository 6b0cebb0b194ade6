"""The private files that an instance keeps beside its database."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO


@contextmanager
def locked(folder: Path, name: str) -> Iterator[None]:
    """Lets one process at a time do the set-up step called `name`."""
    with (folder / f".{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read. It takes its name once all of it is on the disk."""
    handle, draft = tempfile.mkstemp(".part", f".{path.name[:100]}.", path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    with suppress(OSError):  # Some network file systems cannot.
        os.fsync(folder)
    os.close(folder)


def size(folder: Path, *names: str) -> int:
    total = 0
    for name in names:
        with suppress(FileNotFoundError):
            total += (folder / name).stat().st_size
    return total


def fingerprint(folder: Path) -> str:
    """Changes with any file in the folder, so that browsers can cache those files for ever."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.*")):
        digest.update(path.name.encode() + path.read_bytes())
    # The pages also load files from these packages.
    digest.update((version("django-htmx") + version("django-ninja")).encode())
    return digest.hexdigest()[:10]
