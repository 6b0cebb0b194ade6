from collections.abc import Collection

from django.db.models import Q, QuerySet

from skillhub.accounts.models import User
from skillhub.tools.base import Tool
from skillhub.tools.mcp.models import RemoteTool, Server
from skillhub.tools.mcp.tool import McpTool


def own_servers(user: User) -> QuerySet[Server]:
    return Server.objects.filter(owner=user, deleted_at=None)


def deleted_servers(user: User) -> QuerySet[Server]:
    return Server.objects.filter(owner=user, deleted_at__isnull=False)


def remote_tools(user: User) -> QuerySet[RemoteTool]:
    return RemoteTool.objects.filter(server__owner=user, server__deleted_at=None)


def _offered(user: User) -> QuerySet[RemoteTool]:
    # The servers are fetched apart, so that their secrets are decrypted once and not for each tool.
    accepted = remote_tools(user).filter(gone=False).exclude(accepted_digest="")
    return accepted.defer("seen").prefetch_related("server")


def all_tools(user: User) -> list[Tool]:
    return [*map(McpTool, _offered(user))]


def some_tools(user: User, *, refs: Collection[str], keys: Collection[str]) -> list[Tool]:
    """Those with these references or names. Makes no query if none can be meant."""
    ids = [ref.removeprefix("mcp:") for ref in refs if ref.startswith("mcp:")]
    return [*map(McpTool, _offered(user).filter(Q(pk__in=ids) | Q(key__in=keys)))] if ids or keys else []
