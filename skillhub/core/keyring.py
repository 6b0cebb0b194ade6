"""The instance's secret keys. The first signs and encrypts; the others only decrypt."""

import secrets
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from skillhub.core import datafolder


class Keyring:
    """The keys that were given, or else the lines of `secret.key`, which a rotation changes under running processes."""

    def __init__(self, given: Sequence[str], folder: Path, *, has_data: bool) -> None:
        self.path = None if given else folder / "secret.key"
        self._keys, self._stamp = tuple(given), (0, 0)
        if self.path:
            with datafolder.locked(folder, "key"):
                if not self.path.exists() and not has_data:
                    _write(self.path, [secrets.token_urlsafe(48)])
            self._keys = _read(self.path)
            if stat.S_IMODE(self.path.stat().st_mode) & 0o077:
                with suppress(OSError):  # A mounted secret cannot be changed.
                    self.path.chmod(0o600)

    def all(self) -> tuple[str, ...]:
        if self.path:
            with suppress(OSError, ImproperlyConfigured):
                found = self.path.stat()
                if (stamp := (found.st_ino, found.st_mtime_ns)) != self._stamp:
                    # Anything but a rotation is a mistake, which must not reach the database.
                    if self._keys[0] in (keys := _read(self.path)):
                        self._keys = keys
                    self._stamp = stamp
        return self._keys

    def first(self) -> str:
        return self.all()[0]

    def add_new(self) -> None:
        """The old ones stay: a write that is under way may have used one, and so have earlier backups."""
        assert self.path
        with datafolder.locked(self.path.parent, "key"):
            _write(self.path, [secrets.token_urlsafe(48), *self.all()])


def _read(path: Path) -> tuple[str, ...]:
    if keys := path.exists() and tuple(path.read_text("utf-8-sig", "replace").split()):
        return keys
    raise ImproperlyConfigured(
        f"The secret key is missing: {path} is {'empty' if path.exists() else 'not there'}. "
        "Put that file back, or set SKILLHUB_SECRET_KEY to the key that this database was set up with."
    )


def _write(path: Path, keys: Sequence[str]) -> None:
    with datafolder.replacing(path) as file:
        file.write("".join(f"{key}\n" for key in keys).encode())
