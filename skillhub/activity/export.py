"""The audit log as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import fields

from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.activity.access import Line, lines
from skillhub.audit.models import Event

BATCH = 500


def cell(value: object) -> object:
    """Quoting does not stop a spreadsheet from running a formula, or from reading 007 as 7 or 1-2 as a date."""
    if not isinstance(value, str) or not value:
        return value
    return value if value[0].isalpha() and value.lower() not in ("true", "false") else f"'{value}"


def as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode()


def heading_of(names: Iterable[str]) -> bytes:
    return "\ufeff".encode() + as_csv([names])  # Without the mark, Excel assumes ANSI.


def chunks(events: QuerySet[Event], viewer: User) -> Iterator[bytes]:
    """Newest first. No cursor stays open between two chunks."""
    yield heading_of(field.name for field in fields(Line))
    while True:
        found = lines(events, viewer, BATCH)
        yield as_csv([*map(cell, vars(line).values())] for line in found)
        if len(found) < BATCH:
            return
        events = events.filter(pk__lt=found[-1].id)
