"""Work on many rows, a few at a time: memory stays flat, and SQLite's one writer is never held for long."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)


def ids_of(rows: QuerySet[Any], at_once: int) -> Iterator[list[Any]]:
    """No cursor stays open between two batches, so the connection can go back to the pool."""
    ids = rows.order_by("pk").values_list("pk", flat=True)
    batch = list(ids[:at_once])
    while batch:
        yield batch
        batch = list(ids.filter(pk__gt=batch[-1])[:at_once]) if len(batch) == at_once else []


def each_of(rows: QuerySet[M], at_once: int = 100) -> Iterator[M]:
    for ids in ids_of(rows, at_once):
        yield from rows.filter(pk__in=ids).order_by("pk")


def delete_all(rows: QuerySet[Any], at_once: int) -> None:
    for ids in ids_of(rows, at_once):
        rows.model.objects.filter(pk__in=ids).only("pk").delete()
