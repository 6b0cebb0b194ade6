from typing import Any
from uuid import UUID

from django import template
from django.db.models import Exists, OuterRef, Q, QuerySet

from skillhub.accounts.models import User
from skillhub.chat import access
from skillhub.chat.actions import MAX_MESSAGE
from skillhub.chat.forms import as_typed
from skillhub.chat.models import Allowance, CallState, Chat, Project, ToolCall
from skillhub.chat.permissions import every_chat_refs
from skillhub.chat.setup import tools_are_on
from skillhub.core.prepared import prepared_values
from skillhub.tools.access import some_tools

CHATS_A_PAGE, CHATS_A_PROJECT, PROJECTS_SHOWN = 40, 5, 8
register = template.Library()
register.filter(as_typed)
register.filter(tools_are_on)
register.simple_tag(every_chat_refs)
register.simple_tag(lambda: MAX_MESSAGE, name="max_message")


@register.simple_tag
def recent_chats(user: User, skip: int = 0) -> dict[str, Any]:
    projects, page = dict(_projects(user)), _entries(_chats(user, False, str(skip)))
    groups: dict[int, list[Any]] = {}
    for each in _entries(_chats(user, True, "0")[:CHATS_A_PAGE]) if projects and not skip else ():
        if each["project"] in projects:  # Another tab may have made one since they were read.
            groups.setdefault(each["project"], []).append(each)
    # Those in use come first.
    shown = [] if skip else list({**groups, **projects})[:PROJECTS_SHOWN]
    return {
        "projects": [{"id": pk, "name": projects[pk], "chats": groups.get(pk, [])[:CHATS_A_PROJECT]} for pk in shown],
        "has_more_projects": not skip and len(projects) > PROJECTS_SHOWN,
        "chats": page[:CHATS_A_PAGE],
        "next": skip + CHATS_A_PAGE if len(page) > CHATS_A_PAGE else 0,
    }


def _entries(rows: list[Any]) -> list[dict[str, Any]]:
    return [
        {"id": str(UUID(str(pk))), "title": title, "waiting": waiting, "project": project}
        for pk, title, project, waiting in rows
    ]


@prepared_values
def _chats(user: User, in_projects: bool, skip: str) -> QuerySet[Chat, Any]:
    """`skip` is text because it is part of the SQL, where a number would be taken for an id."""
    waiting = Exists(ToolCall.objects.filter(turn__chat=OuterRef("pk"), turn__state="waiting", state=CallState.PENDING))
    in_one = Q(project__in=access.own_projects(user).order_by().values("pk"))
    where = in_one & Q(project__isnull=False) if in_projects else ~in_one  # Spelled out for the index.
    chats = access.listed_chats(user).filter(where).annotate(waiting=waiting)
    return chats.values_list("id", "title", "project", "waiting")[int(skip) : int(skip) + CHATS_A_PAGE + 1]


@prepared_values
def _projects(user: User) -> QuerySet[Project, Any]:
    return access.own_projects(user).values_list("pk", "name")


@register.filter
def listed_arguments(call: ToolCall) -> list[tuple[str, Any]]:
    """All that the card's own look does not show."""
    covered = {name for key in ("look", "result_look") if (look := call.card.get(key)) for name in look["covers"]}
    return [(name, value) for name, value in call.arguments.items() if name not in covered]


@register.simple_tag
def allowances(user: User) -> list[tuple[Allowance, bool]]:
    """Each with whether its tool is still the one that was allowed."""
    rows = list(access.own_allowances(user).select_related("chat", "skill"))
    tools = some_tools(user, refs={row.tool_ref for row in rows}, keys=())
    versions = {tool.ref: tool.version for tool in tools}
    return [(row, versions.get(row.tool_ref) == row.tool_version) for row in rows]
