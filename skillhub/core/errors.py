from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction


class Conflict(Exception):
    """The request was sound, but the thing it acts on has moved on. The text is shown to the user."""


class TooMany(Conflict):
    """The user has too much under way. The same request will work once some of it has ended."""


@contextmanager
def unique_or(field: str, problem: str) -> Iterator[None]:
    """A transaction in which the database's own constraint finds a duplicate, so that a race cannot slip one in."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise ValidationError({field: problem}) from None
