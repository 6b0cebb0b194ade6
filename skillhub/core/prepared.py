"""Queries that every turn or page makes. Django takes ten times as long to write one as the database to run it.

Only the SQL is kept, never a row. It must follow from the arguments alone, and of a row among those, from its id alone.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Model, QuerySet

P = ParamSpec("P")
M = TypeVar("M", bound=Model)


def _write(build: Callable[..., QuerySet[Any, Any]], *arguments: Hashable) -> tuple[Any, str, Any]:
    query = build(*arguments).query
    return query.model, *query.sql_with_params()


_remembered = lru_cache(maxsize=8192)(_write)


def _written(build: Callable[..., QuerySet[Any, Any]], *arguments: Hashable) -> tuple[Any, str, Any]:
    is_small = len(repr(arguments)) < 500  # They can come from a skill's text, and would stay in memory.
    return (_remembered if is_small else _write)(build, *arguments)


def prepared(build: Callable[P, QuerySet[M]]) -> Callable[P, list[M]]:
    """For whole rows, with no `select_related`."""

    @wraps(build)
    def rows(*arguments: Any) -> list[M]:
        model, sql, parameters = _written(build, *arguments)
        return list(model.objects.raw(sql, parameters))

    return cast(Callable[P, list[M]], rows)


def prepared_values(build: Callable[P, QuerySet[Any, Any]]) -> Callable[P, list[Any]]:
    """For a `values_list`, as the database gives it."""

    @wraps(build)
    def rows(*arguments: Any) -> list[Any]:
        return _fetched(*_written(build, *arguments)[1:])

    return cast(Callable[P, list[Any]], rows)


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
