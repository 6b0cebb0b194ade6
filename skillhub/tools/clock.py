"""When the user's words were said. "Tomorrow" counts from the message, even if its call is made after midnight."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from django.utils import timezone

_said_at = ContextVar[datetime | None]("said_at", default=None)


def said_at() -> datetime:
    """For `Tool.plan`, which puts the time that it works out into `Plan.arguments`."""
    return _said_at.get() or timezone.now()


@contextmanager
def message_sent(at: datetime) -> Iterator[None]:
    token = _said_at.set(at)
    try:
        yield
    finally:
        _said_at.reset(token)
