"""The registry: every tool that a user could list in a skill."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from skillhub.accounts.models import User
from skillhub.tools.base import Tool
from skillhub.tools.built_in import BUILT_IN
from skillhub.tools.http import HttpTool
from skillhub.tools.models import CustomTool


def own_tools(user: User) -> QuerySet[CustomTool]:
    return CustomTool.objects.filter(owner=user, deleted_at=None)


def deleted_tools(user: User) -> QuerySet[CustomTool]:
    return CustomTool.objects.filter(owner=user, deleted_at__isnull=False)


def all_tools(user: User) -> list[Tool]:
    return [*map(HttpTool, own_tools(user)), *BUILT_IN]


def some_tools(user: User, *, refs: Collection[str], keys: Collection[str]) -> list[Tool]:
    """The user's tools with these references or names, then the built-in ones."""
    ids = [ref.removeprefix("custom:") for ref in refs if ref.startswith("custom:")]
    return [*map(HttpTool, own_tools(user).filter(Q(pk__in=ids) | Q(key__in=keys)) if ids or keys else ()), *BUILT_IN]
