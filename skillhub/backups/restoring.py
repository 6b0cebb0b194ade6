"""Fills an empty instance from a backup, in one transaction."""

import math
import shutil
from typing import IO, NamedTuple

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, ProgrammingError, connection

from skillhub.accounts.keys import opened
from skillhub.accounts.models import Instance, User
from skillhub.audit.log import record
from skillhub.backups import aftermath, archive, tables
from skillhub.backups.schema import Schema, all_or_nothing
from skillhub.core import crypto

NO_KEY = (
    "The backup was made without its key, and this instance has another. Copy the secret.key of the instance that made "
    "it into the data folder, or add that key to SKILLHUB_SECRET_KEY. Nothing was restored."
)


class Restored(NamedTuple):
    heading: archive.Heading
    counts: dict[str, int]
    shortened: dict[str, int]  # Values that PostgreSQL could not hold as they were, by table.


def restore(file: IO[bytes]) -> Restored:
    # SQLite writes each page twice: to its log, and then to the database.
    reader = archive.Reader(file, math.inf if tables.is_postgresql() else shutil.disk_usage(settings.DATA_DIR).free / 2)
    with all_or_nothing():
        _build_tables(reader)
        found = tables.tables_of(Schema().models())
        counts = _fill(found, reader)
        schema = Schema()
        schema.migrate(schema.known)
        aftermath.settle_what_was_under_way()
        record(None, "admin.backup_restored", f"{reader.heading.made_at:%Y-%m-%d %H:%M %Z}")
    with connection.cursor() as cursor:
        if tables.is_postgresql():  # Otherwise the first queries are planned as if for empty tables.
            cursor.execute(f"ANALYZE {tables.quoted(*tables.tables_of(Schema().models()))}")
    return Restored(reader.heading, counts, {name: each.shortened for name, each in found.items() if each.shortened})


def _build_tables(reader: archive.Reader) -> None:
    """As they were in the version that made the backup. Its rows then go through the later migrations."""
    schema, wanted = Schema(), set(reader.heading.migrations)
    if wanted - schema.known:
        reader.check_the_rest()
        raise archive.too_new(reader.heading.version)
    if not schema.is_possible(wanted):
        raise archive.damaged("its list of migrations has gaps")
    if User._meta.db_table in connection.introspection.table_names():
        if tables.is_postgresql():
            with connection.cursor() as cursor:
                cursor.execute(f"LOCK TABLE {User._meta.db_table}")
        if User.objects.exists():
            raise ValidationError(
                "This instance has users, and a backup is restored only into an empty one. "
                "Name a new folder in SKILLHUB_DATA_DIR, or a new database in DATABASE_URL."
            )
    tables.drop_all(schema.models())
    Schema().migrate(wanted)


def _fill(found: dict[str, tables.Table], reader: archive.Reader) -> dict[str, int]:
    keys, counts = (*reader.heading.keys, *crypto.storage_keys()), {}
    try:
        for section in reader.sections():
            table = found.get(section.table)
            if not table or table.name in counts or sorted(section.columns) != sorted(table.columns):
                raise archive.damaged("it has a table that its version does not")
            counts[table.name] = _fill_table(table, section, reader, keys)
        if lacking := found.keys() - counts.keys():
            raise archive.damaged(f"it lacks the table {min(lacking)}")
        _take_over_key_check(keys)
        connection.check_constraints()
    except crypto.WrongKey:
        reader.check_the_rest()
        if reader.heading.keys:
            raise archive.damaged("its key does not open its secrets") from None
        raise ValidationError(NO_KEY) from None
    except (DataError, IntegrityError) as error:
        reader.check_the_rest()
        cause = str(error).partition("\n")[0]  # The other lines quote the row.
        raise ValidationError(f"This database refuses a row of the backup: {cause}. Nothing was restored.") from None
    return counts


def _fill_table(table: tables.Table, section: archive.Section, reader: archive.Reader, keys: tuple[str, ...]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {tables.quoted(table.name)}")  # A migration may have put rows there.
    count = 0
    for rows in reader.batches():
        try:
            if any(len(row) != len(section.columns) for row in rows):
                raise ValueError
            table.insert(section.columns, rows, keys)
        except (ValueError, TypeError, OverflowError, ValidationError, ProgrammingError):
            raise archive.damaged(f"a row of {table.name} cannot be read") from None
        count += len(rows)
    table.go_on_from(section.last_id)
    return count


def _take_over_key_check(keys: tuple[str, ...]) -> None:
    if Instance._meta.db_table in connection.introspection.table_names():
        for key_check in Instance.objects.values_list("key_check", flat=True):
            Instance.objects.update(key_check=crypto.encrypt(opened(key_check, keys)))
