"""The private files that an instance keeps beside its database."""

import fcntl
import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path


@contextmanager
def locked(folder: Path, name: str) -> Iterator[None]:
    """Lets one process at a time do the set-up step called `name`."""
    with (folder / f".{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def secret_key(folder: Path) -> str:
    path = folder / "secret.key"
    with locked(folder, "key"):
        if not path.exists():
            draft = path.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(48) + "\n")
            draft.replace(path)
    return path.read_text().strip()


def fingerprint(folder: Path) -> str:
    """Changes with any file in the folder, so that browsers can cache those files for ever."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*.*")):
        digest.update(path.name.encode() + path.read_bytes())
    # The pages also load files from these packages.
    digest.update((version("django-htmx") + version("django-ninja")).encode())
    return digest.hexdigest()[:10]
