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


def text_of(refusal: Exception) -> str:
    """`str` would give a ValidationError's messages as the source of a list."""
    return " ".join(refusal.messages) if isinstance(refusal, ValidationError) else str(refusal)


@contextmanager
def blamed_on(field: str = "", wording: str = "{}") -> Iterator[None]:
    """Makes a check's ValueError a refusal, shown beside that field or else above the form."""
    try:
        yield
    except ValueError as error:
        problem = wording.format(error)
        raise ValidationError({field: problem} if field else problem) from None
