"""Brings the database and the data folder up to this version, and readies the process."""

import fcntl
import os
import resource
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connection

from skillhub.accounts.actions import open_instance
from skillhub.backups.upgrading import upgrade
from skillhub.core import datafolder

_ADVISORY_LOCK = 0x536B696C
_SERVING = ".serving.lock"
_OPEN_FILES = 10_240  # The most that macOS gives.
_UNUSED_STATIC_FILES = ["*.map", "*.mjs", "redoc*", "*-4*.js", "ext", "htmx-2.js", "django-htmx.js"]


@contextmanager
def exclusively() -> Iterator[None]:
    """Several processes may start at once, on one machine or many."""
    with datafolder.locked(settings.DATA_DIR, "prepare"), connection.cursor() as cursor:
        if shared := connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        yield
        if shared:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def prepare_database() -> None:
    with exclusively():
        upgrade()
        open_instance()


def note_serving() -> None:
    """For as long as this process lives."""
    fcntl.flock(os.open(settings.DATA_DIR / _SERVING, os.O_CREAT | os.O_RDWR, 0o600), fcntl.LOCK_SH)


def refuse_while_serving() -> None:
    """A running process remembers things by their ids, which a restore gives to others."""
    with (settings.DATA_DIR / _SERVING).open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValidationError(f"Skillhub is running on {settings.DATA_DIR}. Stop it first.") from None


def allow_many_sockets() -> None:
    """Each chat and each call holds a few. Shells allow 1,024 open files, or 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def prepare_static_files() -> None:
    with datafolder.locked(settings.DATA_DIR, "static"):
        if not (done := settings.STATIC_ROOT.with_suffix(".done")).exists():
            shutil.rmtree(done.parent, ignore_errors=True)
            call_command("collectstatic", verbosity=0, interactive=False, ignore_patterns=_UNUSED_STATIC_FILES)
            done.touch()
