"""Brings the database and the data folder up to this version, and readies the process."""

import resource
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from skillhub.accounts.actions import open_instance
from skillhub.core import datafolder

_ADVISORY_LOCK = 0x536B696C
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
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
        open_instance()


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
