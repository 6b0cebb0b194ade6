from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.transfer.models import WORKING, Import, State


def own_imports(user: User) -> QuerySet[Import]:
    return Import.objects.filter(owner=user).exclude(state__in=[State.RECEIVING, State.DISCARDED]).defer("listing")


def unfinished_imports(user: User) -> QuerySet[Import]:
    return own_imports(user).filter(state__in=[*WORKING, State.READY]).order_by("-touched_at")
