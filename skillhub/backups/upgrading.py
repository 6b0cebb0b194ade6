"""Brings the database to this version, wholly or not at all."""

import sys
import time
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from skillhub.accounts.keys import check_key
from skillhub.accounts.models import Instance
from skillhub.backups import saving, tables
from skillhub.backups.schema import Schema, all_or_nothing

KEPT, KEPT_FOR = 3, timedelta(days=30)


def checked_schema() -> Schema:
    """Refuses a database that this process must not touch."""
    schema = Schema()
    refuse_newer(schema)
    if Instance._meta.db_table in connection.introspection.table_names():
        check_key()
    return schema


def refuse_newer(schema: Schema) -> None:
    if unknown := schema.applied - schema.known:
        way_back = "" if tables.is_postgresql() else f" Those made by upgrades are in {_folder()}."
        raise ImproperlyConfigured(
            f"This database was upgraded by a newer Skillhub, with the migration {'.'.join(min(unknown))}. "
            f"Run that version, or restore a backup from before the upgrade.{way_back}"
        )


def upgrade() -> None:
    schema = checked_schema()
    if schema.applied == schema.known:
        return
    if schema.applied and not tables.is_postgresql():
        _back_up(schema)
    with all_or_nothing():
        schema.migrate(schema.known)


def _back_up(schema: Schema) -> None:
    """Named for the version that it holds, so that an upgrade which fails again and again displaces no other."""
    _folder().mkdir(mode=0o700, exist_ok=True)
    path = _folder() / f"before-upgrade-{len(schema.applied):04}.backup"
    print(f"Upgrading the database. It is first backed up to {path}", file=sys.stderr, flush=True)
    saving.save_as(path, with_keys=False)  # A key from the environment is kept off the disk on purpose.
    for old in sorted(set(_backups()) - {path}, reverse=True)[KEPT - 1 :]:
        old.unlink()


def purge_old_backups() -> None:
    """They hold what people have deleted since."""
    for path in _backups():
        if path.stat().st_mtime < time.time() - KEPT_FOR.total_seconds():
            path.unlink(missing_ok=True)


def _folder() -> Path:
    return settings.DATA_DIR / "backups"


def _backups() -> list[Path]:
    return list(_folder().glob("before-upgrade-*.backup"))
