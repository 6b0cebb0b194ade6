"""The registry: every tool that a user could list in a skill."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from skillhub.accounts.models import User
from skillhub.core.prepared import prepared
from skillhub.tools.base import Tool
from skillhub.tools.built_in import BUILT_IN
from skillhub.tools.http import HttpTool
from skillhub.tools.mcp import access as mcp
from skillhub.tools.models import CustomTool
from skillhub.tools.sandbox import access as sandbox
from skillhub.tools.shared import access as shared


def own_tools(user: User) -> QuerySet[CustomTool]:
    return CustomTool.objects.filter(owner=user, deleted_at=None)


def deleted_tools(user: User) -> QuerySet[CustomTool]:
    return CustomTool.objects.filter(owner=user, deleted_at__isnull=False)


def made_by(user: User) -> list[Tool]:
    return [*map(HttpTool, own_tools(user)), *sandbox.all_tools(user)]


def all_tools(user: User) -> list[Tool]:
    """Of two tools with one name, the first wins. A remote server cannot take a built-in tool's name."""
    return [*made_by(user), *BUILT_IN, *mcp.all_tools(user)]


@prepared
def _some(user: User, ids: frozenset[str], keys: frozenset[str]) -> QuerySet[CustomTool]:
    return own_tools(user).filter(Q(pk__in=ids) | Q(key__in=keys))


def some_tools(user: User, *, refs: Collection[str], keys: Collection[str]) -> list[Tool]:
    """The built-in tools, and the user's tools with these references or names. A team's are found only by reference."""
    ids = [ref.removeprefix("custom:") for ref in refs if ref.startswith("custom:")]
    return [
        *map(HttpTool, _some(user, frozenset(ids), frozenset(keys)) if ids or keys else ()),
        *sandbox.some_tools(user, refs=refs, keys=keys),
        *BUILT_IN,
        *mcp.some_tools(user, refs=refs, keys=keys),
        *shared.some_tools(user, refs=refs),
    ]
