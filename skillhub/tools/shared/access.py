"""A team's tools are found by reference alone, so no name of one's own can mean one, nor the other way round."""

from collections.abc import Callable, Iterable

from django.db.models import QuerySet

from skillhub.accounts.models import User
from skillhub.core.text import whole_number
from skillhub.tools.shared.base import SharedTool
from skillhub.tools.shared.http import SharedHttp
from skillhub.tools.shared.models import PREFIX, FrozenTool
from skillhub.tools.shared.remote import SharedRemote
from skillhub.tools.shared.shell import SharedCommand

_KINDS: dict[str, type[SharedHttp | SharedCommand | SharedRemote]] = {
    "http": SharedHttp,
    "shell": SharedCommand,
    "mcp": SharedRemote,
}


def tool_of(row: FrozenTool) -> SharedTool:
    return _KINDS[row.kind](row)


def frozen_tools(user: User) -> QuerySet[FrozenTool]:
    return FrozenTool.objects.filter(team__memberships__user=user)


def some_tools(user: User, *, refs: Iterable[str]) -> list[SharedTool]:
    return _among(lambda: frozen_tools(user), refs)


def by_refs(refs: Iterable[str]) -> dict[str, SharedTool]:
    """For any team. References of other kinds are left out."""
    return {tool.ref: tool for tool in _among(FrozenTool.objects.all, refs)}


def _among(rows: Callable[[], QuerySet[FrozenTool]], refs: Iterable[str]) -> list[SharedTool]:
    """Most turns have no team's tool, and are spared even building the query."""
    ids = {pk for ref in refs if ref.startswith(PREFIX) and (pk := whole_number(ref.removeprefix(PREFIX)))}
    return [*map(tool_of, rows().filter(pk__in=ids).order_by("pk"))] if ids else []
