"""Reads and fills tables in a form that is the same for both databases. It knows models only through their fields."""

import base64
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from typing import Any, TypeAlias

from django.apps.registry import Apps
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model

from skillhub.backups.archive import Row
from skillhub.core import crypto
from skillhub.core.fields import EncryptedText
from skillhub.core.text import storable

WORDS = "library_words"
# Of the search indexes, the database itself fills this one, from the passages.
DERIVED = ["chat_words"]
LEFT_OUT = ["django_session"]  # Its keys are live cookies, and one that has ended since must not come back.
AnyField: TypeAlias = "Field[Any, Any]"
Convert = Callable[[Any], Any]


def quoted(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def is_postgresql() -> bool:
    return connection.vendor == "postgresql"


def _each_row(sql: str, converters: Sequence[tuple[int, Convert]]) -> Generator[Row]:
    """One at a time, since any row may hold a large file."""
    with connection.cursor() as cursor, connection.wrap_database_errors:
        rows = cursor.cursor.stream(sql) if is_postgresql() else cursor.cursor.execute(sql)
        with closing(rows):
            for row in rows:
                yield _converted(list(row), converters)


def _converted(row: Row, converters: Sequence[tuple[int, Convert]]) -> Row:
    for at, convert in converters:
        if row[at] is not None:
            row[at] = convert(row[at])
    return row


def _plain(field: AnyField) -> AnyField:
    target = getattr(field, "target_field", None)
    return _plain(target) if target else field


class Table:
    def __init__(self, model: type[Model]) -> None:
        self.name, self.shortened = model._meta.db_table, 0
        self._fields = [field for field in model._meta.local_concrete_fields if not field.generated]
        self.columns = [str(field.column) for field in self._fields]
        self.key = str(model._meta.pk.column)
        self.secrets = [str(field.column) for field in self._fields if isinstance(field, EncryptedText)]
        self._is_numbered = model._meta.auto_field in self._fields

    def rows(self) -> Generator[Row]:
        converters = [(at, each) for at, field in enumerate(self._fields) for each in self._outgoing(_plain(field))]
        return _each_row(f"SELECT {quoted(*self.columns)} FROM {quoted(self.name)}", converters)

    def insert(self, columns: Sequence[str], rows: list[Row], keys: tuple[str, ...]) -> None:
        """`keys` decrypt the rows' secrets, which are stored under this instance's own."""
        fields = [_plain(self._fields[self.columns.index(name)]) for name in columns]
        converters = [(at, each) for at, field in enumerate(fields) for each in self._incoming(field, keys)]
        ready, target = (_converted(row, converters) for row in rows), f"{quoted(self.name)} ({quoted(*columns)})"
        with connection.cursor() as cursor, connection.wrap_database_errors:
            if is_postgresql():
                with cursor.cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in ready:
                        copy.write_row(row)
            else:
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", list(ready))

    def last_id(self) -> int:
        """Some ids outlast their rows, as a skill's does in the audit log, so none may be given out again."""
        if not self._is_numbered:
            return 0
        with connection.cursor() as cursor:
            if is_postgresql():
                cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [self.name, self.key])
            else:
                cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [self.name])
            return int(cursor.fetchone()[0] or 0)

    def go_on_from(self, last_id: int) -> None:
        if not self._is_numbered:
            return
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT max({quoted(self.key)}) FROM {quoted(self.name)}")
            if not (last_id := max(last_id, cursor.fetchone()[0] or 0)):
                return
            if is_postgresql():
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [self.name, self.key, last_id])
            else:
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [self.name])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [self.name, last_id])

    def _outgoing(self, field: AnyField) -> Iterator[Convert]:
        """Not the field's own converters: secrets stay encrypted, and JSON stays the text that it is."""
        if field.get_internal_type() == "BinaryField":
            yield lambda data: base64.b64encode(data).decode()
        database, column = connections[DEFAULT_DB_ALIAS], field.get_col(self.name)
        for convert in database.ops.get_db_converters(column):
            yield lambda value, convert=convert: convert(value, column, database)  # type: ignore[misc]

    def _incoming(self, field: AnyField, keys: tuple[str, ...]) -> Iterator[Convert]:
        kind, database = field.get_internal_type(), connections[DEFAULT_DB_ALIAS]
        if isinstance(field, EncryptedText):
            yield lambda token: token and crypto.encrypt(crypto.decrypt(token, keys))
        elif kind in ("CharField", "TextField", "JSONField"):
            limit = field.max_length if kind == "CharField" else None
            yield (lambda text: self._fitted(text, limit)) if is_postgresql() else str.__str__
        elif kind == "BinaryField":
            yield lambda text: base64.b64decode(text, validate=True)
        else:
            yield lambda value: field.get_db_prep_value(field.to_python(value), database)

    def _fitted(self, text: str, limit: int | None) -> str:
        """SQLite keeps any length, and NUL. One such value must not stand in the way of moving."""
        if "\0" not in text and len(text) <= (limit or len(text)):
            return text
        self.shortened += 1
        return storable(text)[:limit]


class Words(Table):
    """The skills' search index, which no model describes. Its words are copied, as they do not depend on a schema."""

    def __init__(self) -> None:
        self.name, self.columns, self.shortened = WORDS, ["skill_id", "words"], 0
        self.secrets, self._is_numbered = [], False

    def rows(self) -> Generator[Row]:
        columns = "skill_id, array_to_string(tsvector_to_array(words), ' ')" if is_postgresql() else "rowid, words"
        return _each_row(f"SELECT {columns} FROM {WORDS}", [])

    def insert(self, columns: Sequence[str], rows: list[Row], keys: tuple[str, ...]) -> None:
        in_postgresql = "VALUES (%s, array_to_tsvector(string_to_array(%s, ' ')))"
        values = in_postgresql if is_postgresql() else "(rowid, words) VALUES (%s, %s)"
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {WORDS} {values}", rows)


def tables_of(models: Apps) -> dict[str, Table]:
    """Those that a backup holds."""
    present = connection.introspection.table_names()
    found = [*(Table(model) for model in models.get_models(include_auto_created=True)), Words()]
    return {table.name: table for table in found if table.name in present and table.name not in LEFT_OUT}


def drop_all(models: Apps) -> None:
    """Only Skillhub's own, if the database has others."""
    with connection.cursor() as cursor:
        for name in [*tables_of(models), *DERIVED, *LEFT_OUT, "django_migrations"]:
            cursor.execute(f"DROP TABLE IF EXISTS {quoted(name)}{' CASCADE' * is_postgresql()}")
