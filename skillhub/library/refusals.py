from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from skillhub.skillformat import SkillFileError


@contextmanager
def file_fault_refused() -> Iterator[None]:
    """The file format is plain Python, so its error is no ValidationError."""
    try:
        yield
    except SkillFileError as error:
        raise ValidationError(str(error)) from None
