"""Writes the whole database as it is at one moment, while others go on writing."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.utils import timezone

from skillhub.backups import archive, tables
from skillhub.backups.schema import Schema
from skillhub.core import crypto, datafolder


def save_as(path: Path, *, with_keys: bool) -> dict[str, int]:
    """The file appears whole or not at all. It replaces an earlier backup, and nothing else."""
    if not (path := path.resolve()).parent.is_dir():
        raise ValidationError(f"There is no folder {path.parent}.")
    if path.exists() and not _is_replaceable(path):
        raise ValidationError(f"{path} is there already, and is not a backup. Name another file.")
    with datafolder.replacing(path) as file:
        return save(file, with_keys=with_keys)


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return not path.stat().st_size or archive.is_backup(file)


def save(file: IO[bytes], *, with_keys: bool) -> dict[str, int]:
    """At whatever version the database is. Returns the number of rows in each table."""
    counts = {}
    with _one_moment(), archive.writing(file) as writer:
        schema = Schema()
        found = tables.tables_of(schema.models())
        if tables.is_postgresql():  # A table that a migration rewrote meanwhile would look empty.
            with connection.cursor() as cursor:
                cursor.execute(f"LOCK TABLE {tables.quoted(*found)} IN ACCESS SHARE MODE")
        keys = list(crypto.storage_keys()) if with_keys else []
        about = {"version": version("skillhub"), "made_at": timezone.now(), "migrations": sorted(schema.applied)}
        writer.part(archive.Heading.model_validate({**about, "keys": keys}))
        for name, table in found.items():
            writer.part(archive.Section(table=name, columns=table.columns, last_id=table.last_id()))
            with closing(table.rows()) as rows:  # Until then, the connection can do nothing else.
                counts[name] = writer.rows(name, rows)
    return counts


@contextmanager
def _one_moment() -> Iterator[None]:
    with connection.cursor() as cursor:
        if tables.is_postgresql():
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the one write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")
