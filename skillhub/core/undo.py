"""Notices that offer to take a deletion back."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from skillhub.core.errors import Conflict, text_of

# After this long, the sweep removes what was deleted for good.
UNDO_PERIOD = timedelta(days=1)


def offer_undo(request: HttpRequest, text: str, restore_url: str) -> None:
    messages.success(request, text, extra_tags=restore_url)


@contextmanager
def refusal_shown(request: HttpRequest) -> Iterator[None]:
    """For a button on a page that may be out of date."""
    try:
        yield
    except ValidationError as error:
        messages.error(request, text_of(error))


@contextmanager
def refusal_as_notice(request: HttpRequest) -> Iterator[None]:
    """As `refusal_shown`, and for a Conflict too."""
    try:
        with refusal_shown(request):
            yield
    except Conflict as conflict:
        messages.error(request, str(conflict))
