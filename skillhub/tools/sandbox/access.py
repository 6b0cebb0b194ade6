from collections.abc import Collection

from django.db.models import Q, QuerySet

from skillhub.accounts.models import User
from skillhub.tools.base import Tool
from skillhub.tools.sandbox.models import ShellTool
from skillhub.tools.sandbox.shell import PREFIX, OwnCommand


def own_tools(user: User) -> QuerySet[ShellTool]:
    return ShellTool.objects.filter(owner=user, deleted_at=None)


def deleted_tools(user: User) -> QuerySet[ShellTool]:
    return ShellTool.objects.filter(owner=user, deleted_at__isnull=False)


def all_tools(user: User) -> list[Tool]:
    return [*map(OwnCommand, own_tools(user))]


def some_tools(user: User, *, refs: Collection[str], keys: Collection[str]) -> list[Tool]:
    """Those with these references or names. Makes no query if none can be meant."""
    ids = [ref.removeprefix(PREFIX) for ref in refs if ref.startswith(PREFIX)]
    return [*map(OwnCommand, own_tools(user).filter(Q(pk__in=ids) | Q(key__in=keys)))] if ids or keys else []
