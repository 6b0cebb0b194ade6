"""Queries that every turn or page makes. Django takes ten times as long to write one as the database to run it.

Only the SQL is kept, never a row. It must follow from the arguments alone, and of a row among those, from its id alone.
Ids, times and sets of ids are filled in at each call: hand them to the query as they are, and never branch on one.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast
from uuid import UUID, uuid4

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Field, Model, QuerySet
from django.db.models.query import get_related_populators

P = ParamSpec("P")
M = TypeVar("M", bound=Model)
_Build = Callable[..., QuerySet[Any, Any]]
_MAX_ID, _MAX_IDS = 2**31 - 1, 100


class Text(str):
    """A string that is only compared for equality, and so is filled in like an id. Any other is part of the SQL."""


# Values that no query holds by itself. Where one turns up among the parameters, its argument belongs.
_STAND_INS: dict[type, Callable[[int], Any]] = {
    int: lambda place: _MAX_ID - 1000 - place,
    Text: lambda _: str(uuid4()),
    UUID: lambda _: uuid4(),
    datetime: lambda place: datetime(1901, 1, 1, tzinfo=UTC) + timedelta(seconds=place),
}


def _shape(argument: Any, values: list[Any]) -> tuple[Any, ...]:
    """All that the SQL depends on. What it does not depend on is added to `values`."""
    kind = type(argument)
    # Django writes other SQL for a number that a column cannot hold, and code may take 0 for "none".
    if kind in _STAND_INS and (kind is not int or 0 < argument <= _MAX_ID):
        values.append(argument)
        return "value", kind
    if isinstance(argument, Model):
        return "row", argument._meta.model, _shape(argument.pk, values)
    if kind is frozenset and len(argument) <= _MAX_IDS:
        return "set", tuple(_shape(each, values) for each in argument)
    return "fixed", argument, kind


def _stand_in(shape: Any, made: list[Any]) -> Any:
    match shape:
        case ("value", kind):
            made.append(_STAND_INS[kind](len(made)))
            return made[-1]
        case ("row", model, pk):  # Its other fields are deferred, so reading one fails instead of giving the default.
            return model.from_db(DEFAULT_DB_ALIAS, [model._meta.pk.attname], [_stand_in(pk, made)])
        case ("set", shapes):
            return frozenset(_stand_in(each, made) for each in shapes)
    return shape[1]


def _as_parameter(value: Any, database: Any) -> Any:
    if isinstance(value, Text):
        return str(value)
    if isinstance(value, UUID):
        return value if database.features.has_native_uuid_field else value.hex
    return database.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


class _Statement:
    def __init__(self, build: _Build, shapes: tuple[Hashable, ...]) -> None:
        made, database = list[Any](), connections[DEFAULT_DB_ALIAS]
        self._compiler: Any = build(*(_stand_in(each, made) for each in shapes)).query.get_compiler(connection=database)
        sql, parameters = self._compiler.as_sql()
        # By name, because for "%s" Django's SQLite backend searches the whole text again at every call.
        names = [f"p{at}" for at in range(len(parameters))]
        self._sql = sql.replace("%%", "%%%%") % tuple(f"%({name})s" for name in names)
        self._parameters = dict(zip(names, parameters, strict=True))
        places = {_as_parameter(each, database): place for place, each in enumerate(made)}
        self._blanks = [(name, places[each]) for name, each in self._parameters.items() if each in places]
        if len({place for _, place in self._blanks}) < len(made):
            raise TypeError(f"{build.__qualname__} does not hand each id and time to its query as it is.")
        self._converters = self._compiler.get_converters([column for column, *_ in self._compiler.select])

    def fetch(self, values: list[Any]) -> list[Any]:
        parameters, database = dict(self._parameters), connections[DEFAULT_DB_ALIAS]
        for name, place in self._blanks:
            parameters[name] = _as_parameter(values[place], database)
        return _fetched(self._sql, parameters)

    @cached_property
    def _layout(self) -> tuple[slice, list[str], list[Any]]:
        """Where the model's own columns are, their names, and what fills in its related rows."""
        model, columns = self._compiler.klass_info, self._compiler.select
        own, related = model["select_fields"], cast(Any, get_related_populators)(model, columns, DEFAULT_DB_ALIAS)
        return slice(own[0], own[-1] + 1), [columns[at][0].target.attname for at in own], related

    def instances(self, rows: list[Any]) -> Iterator[Any]:
        """As a QuerySet makes them."""
        compiler, (own, names, related) = self._compiler, self._layout
        for row in compiler.apply_converters(rows, self._converters):
            instance = compiler.klass_info["model"].from_db(DEFAULT_DB_ALIAS, names, row[own])
            for each in related:
                each.populate(row, instance)
            for name, at in compiler.annotation_col_map.items():
                setattr(instance, name, row[at])
            yield instance


_remembered = lru_cache(maxsize=1024)(_Statement)


def _run(build: _Build, arguments: tuple[Any, ...]) -> tuple[_Statement | None, list[Any]]:
    values: list[Any] = []
    shapes = tuple(_shape(each, values) for each in arguments)
    is_small = len(repr(shapes)) < 2000  # They can come from a skill's text, and would stay in memory.
    try:
        statement = _remembered(build, shapes) if is_small else _Statement(build, shapes)
    except EmptyResultSet:  # Django writes no SQL for an empty set, or for a number that no column holds.
        return None, []
    return statement, statement.fetch(values)


def prepared(build: Callable[P, QuerySet[M]]) -> Callable[P, list[M]]:
    """For whole rows."""

    @wraps(build)
    def rows(*arguments: Any) -> list[M]:
        statement, found = _run(build, arguments)
        return list(statement.instances(found)) if statement and found else []

    return cast(Callable[P, list[M]], rows)


def prepared_first(build: Callable[P, QuerySet[M]]) -> Callable[P, M | None]:
    rows = prepared(wraps(build)(lambda *arguments: cast(_Build, build)(*arguments)[:1]))
    return cast(Callable[P, M | None], lambda *arguments: next(iter(rows(*arguments)), None))


def prepared_values(build: Callable[P, QuerySet[Any, Any]]) -> Callable[P, list[Any]]:
    """For a `values_list`, as the database gives it."""
    return cast(Callable[P, list[Any]], lambda *arguments: _run(build, arguments)[1])


def update(model: type[Model], columns: Mapping[str, Any], **where: Any) -> bool:
    """`filter(**where).update(**columns)`, for plain values. A row must equal each in `where`, and None equals none."""
    database, parameters, terms = connections[DEFAULT_DB_ALIAS], [], []
    for name, value in (*columns.items(), *where.items()):
        field = cast("Field[Any, Any]", model._meta.get_field(name))
        terms.append(f'"{field.column}" = %s')
        parameters.append(field.get_db_prep_save(value.pk if isinstance(value, Model) else value, database))
    changes, conditions = ", ".join(terms[: len(columns)]), " AND ".join(terms[len(columns) :])
    with database.cursor() as cursor:
        cursor.execute(f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {conditions}', parameters)
        return bool(cursor.rowcount)


def insert(row: M) -> M:
    """`save(force_insert=True)` for plain values and an automatic id. It sends no signal."""
    database, meta = connections[DEFAULT_DB_ALIAS], row._meta
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    values = [field.get_db_prep_save(field.pre_save(row, add=True), database) for field in fields]
    columns, blanks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    returning = ' RETURNING "id"' * database.features.can_return_columns_from_insert  # Not SQLite before 3.35.
    with database.cursor() as cursor:
        cursor.execute(f'INSERT INTO "{meta.db_table}" ({columns}) VALUES ({blanks}){returning}', values)
        [(row.pk,)] = cursor.fetchall() if returning else [(cursor.lastrowid,)]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def all_ids(rows: QuerySet[Any]) -> list[int]:
    """For thousands of rows, where Django's own loop costs as much as the query."""
    try:
        return [row[0] for row in _fetched(*rows.values_list("pk").query.sql_with_params())]
    except EmptyResultSet:
        return []


def _fetched(sql: str, parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())
