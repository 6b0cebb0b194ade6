from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.personal.health.models import Import, State


def own_imports(user: User) -> QuerySet[Import]:
    """With those that were deleted and can still be brought back."""
    return Import.objects.filter(owner=user, state__in=[State.WORKING, State.DONE, State.FAILED])


def listed_imports(user: User) -> QuerySet[Import]:
    return own_imports(user).filter(deleted_at=None)


def counted_imports(user: User) -> QuerySet[Import]:
    return listed_imports(user).filter(state=State.DONE)


@contextmanager
def locked(user_id: int) -> Iterator[None]:
    """A short transaction in which nobody else changes this user's health data."""
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).filter(pk=user_id).values("pk").first()
        yield
