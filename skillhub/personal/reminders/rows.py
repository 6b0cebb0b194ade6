"""Keeps a row in step with its VTODO."""

from datetime import UTC, datetime

from django.utils import timezone

from skillhub.personal.reminders.models import Reminder
from skillhub.personal.reminders.todos import Todo

MAX_REMINDERS = 20_000
EVER = datetime(1900, 1, 1, tzinfo=UTC)


def fill(row: Reminder, todo: Todo, *, rings_after: datetime) -> Reminder:
    """If its time is as it was, so is its next ring: a new title must not make it ring again."""
    before, now = (row.due_at, row.rule, row.is_done, row.deleted_at), timezone.now()
    row.text, row.title, row.notes, row.text_before_done, row.changed_at = todo.text, todo.title, todo.notes, "", now
    due_day = None if isinstance(todo.due, datetime) else todo.due
    # A day is the same day after a journey, though its morning is another instant.
    due_at = row.due_at if due_day and due_day == row.due_day else todo.due_at
    row.due_at, row.due_day, row.rule, row.is_done, row.deleted_at = due_at, due_day, todo.rule, todo.is_done, None
    if before != (row.due_at, row.rule, row.is_done, None):
        row.rings_at, row.is_snoozed = todo.next_ring(now if before[0] == due_at else rings_after), False
    return row
