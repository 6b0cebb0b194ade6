"""Projects, a chat's overrides, and finding and exporting chats."""

from datetime import datetime
from http import HTTPStatus
from typing import Any, Literal
from uuid import UUID

from django.db import transaction
from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from skillhub.accounts.models import User
from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, a_file, described
from skillhub.api.root import ApiRequest
from skillhub.chat import access, projects, search
from skillhub.chat.inheritance import Source
from skillhub.chat.models import Chat, Project
from skillhub.chat.setup import Setup, choices_of
from skillhub.library import access as library
from skillhub.library.models import IS_AGENT
from skillhub.people.export.chats import CHAT, TURN, Format, download

router = Router(tags=["Projects and search"])


class Choices(shapes.Exact):
    """What is left out stays as it is, and null goes back to inheriting."""

    tools: bool | None = None
    agent: shapes.Id | None = None
    skills: dict[shapes.Id, bool | None] = Field(
        default_factory=dict, max_length=projects.MAX_OFF, description="By id: true is always active, false is off."
    )


class ProjectChange(Choices):
    name: str = ""


class NewProject(Choices):
    name: str


class ChatChange(Choices):
    agent: shapes.Id | Literal["none"] | None = None  # type: ignore[assignment]
    project: shapes.Id | None = None


class SearchQuery(shapes.Paging):
    q: str = Field("", max_length=search.MAX_QUERY)
    limit: int = Field(30, ge=1, le=100)


class ExportQuery(Schema):
    format: Format = "json"


class ShownProject(Reply):
    id: int
    name: str
    tools: bool | None
    agent: int | None
    skills: dict[int, bool]


class ListedChat(Reply):
    id: UUID
    title: str
    used_at: datetime


class SwitchSetting(Reply):
    value: bool
    source: Source


class AgentSetting(Reply):
    value: int | None
    source: Source


class ChatSettings(Reply):
    project: int | None
    tools: SwitchSetting
    agent: AgentSetting
    skills: dict[int, SwitchSetting]


class SnippetPart(Reply):
    text: str
    match: bool


class Hit(Reply):
    chat: UUID
    title: str
    turn: int | None
    where: search.Where
    at: datetime
    snippet: list[SnippetPart]


class Hits(Reply):
    items: list[Hit]
    more: bool
    complete: bool


class ExportedChat(Reply):
    chat: dict[str, Any] = Field(description=f"Its {', '.join(CHAT.split())}.")
    turns: list[dict[str, Any]] = Field(description=f"Each one's {', '.join(TURN.split())} and replies.")


def _choose(holder: projects.Holder, body: Choices, user: User) -> None:
    if "tools" in body.model_fields_set:
        projects.set_tools(holder, body.tools)
    if "agent" in body.model_fields_set:
        agent = get_object_or_404(library.visible_agents(user), pk=body.agent) if isinstance(body.agent, int) else None
        projects.set_agent(holder, agent, no_agent=body.agent is not None)
    # Those that make room come first.
    for pk, on in sorted(body.skills.items(), key=lambda each: each[1] is not None):
        projects.set_skill(holder, get_object_or_404(library.within_reach(user).exclude(IS_AGENT), pk=pk), on)
    holder.refresh_from_db()


def _project(request: ApiRequest, project_id: int) -> Project:
    return get_object_or_404(access.own_projects(request.auth), pk=project_id)


def _chat(request: ApiRequest, chat_id: UUID) -> Chat:
    return get_object_or_404(access.listed_chats(request.auth), pk=chat_id)


def _described(project: Project) -> dict[str, Any]:
    return {"id": project.pk, "name": project.name, **vars(choices_of(project))}


def _settings(chat: Chat) -> dict[str, Any]:
    setup = Setup(chat)
    resolved = setup.resolved
    return {
        "project": setup.project and setup.project.pk,
        "tools": resolved.tools._asdict(),
        "agent": {"value": resolved.agent.value or None, "source": resolved.agent.source},
        "skills": {pk: setting._asdict() for pk, setting in resolved.skills.items()},
    }


@router.get("projects", response=described(Page[ShownProject]))
def list_projects(request: ApiRequest, query: Query[shapes.Paging]) -> Any:
    return query.page(access.own_projects(request.auth), _described)


@router.post("projects", response=described(ShownProject))
@transaction.atomic
def create_project(request: ApiRequest, body: NewProject) -> Any:
    project = projects.create_project(body.name, actor=request.auth)
    _choose(project, body, request.auth)
    return _described(project)


@router.get("projects/{int:project_id}", response=described(ShownProject))
def read_project(request: ApiRequest, project_id: int) -> Any:
    return _described(_project(request, project_id))


@router.patch("projects/{int:project_id}", response=described(ShownProject))
@shapes.only_among(access.own_projects, "project_id")
@transaction.atomic
def change_project(request: ApiRequest, project_id: int, body: ProjectChange) -> Any:
    """All of it or none."""
    project = _project(request, project_id)
    if "name" in body.model_fields_set:
        projects.rename_project(project, body.name)
    _choose(project, body, request.auth)
    return _described(project)


@router.delete("projects/{int:project_id}", response={HTTPStatus.NO_CONTENT: None})
def delete_project(request: ApiRequest, project_id: int) -> None:
    """Its chats stay. It can be restored for a day."""
    projects.delete_project(_project(request, project_id))


@router.post("projects/{int:project_id}/restore", response={HTTPStatus.NO_CONTENT: None})
def restore_project(request: ApiRequest, project_id: int) -> None:
    projects.restore_project(get_object_or_404(access.deleted_projects(request.auth), pk=project_id))


@router.get("projects/{int:project_id}/chats", response=described(Page[ListedChat]))
def list_chats(request: ApiRequest, project_id: int, query: Query[shapes.Paging]) -> Any:
    chats = access.listed_chats(request.auth).filter(project=_project(request, project_id))
    return query.page(chats.values("id", "title", "used_at"), dict)


@router.get("chats/{uuid:chat_id}/settings", response=described(ChatSettings))
def read_settings(request: ApiRequest, chat_id: UUID) -> Any:
    """What applies. Each `source` is `chat`, `project`, `agent` or `default`."""
    return _settings(_chat(request, chat_id))


@router.patch("chats/{uuid:chat_id}/settings", response=described(ChatSettings))
@shapes.only_among(access.listed_chats, "chat_id")
@transaction.atomic
def change_settings(request: ApiRequest, chat_id: UUID, body: ChatChange) -> Any:
    """All of it or none. The agent `"none"` overrides a project's with no agent."""
    chat = _chat(request, chat_id)
    if "project" in body.model_fields_set:
        projects.move_chat(chat, _project(request, body.project) if body.project else None)
    _choose(chat, body, request.auth)
    return _settings(chat)


@router.get("chats/search", response=described(Hits))
def search_chats(request: ApiRequest, query: Query[SearchQuery]) -> Any:
    """`complete` is false while older chats are still being indexed."""
    found = search.find(request.auth, query.q, query.offset, query.limit)
    items = [
        {"chat": hit.chat.pk, "title": hit.chat.title, "turn": hit.turn_id, "where": hit.where, "at": hit.at}
        | {"snippet": [{"text": text, "match": is_match} for text, is_match in hit.snippet]}
        for hit in found.hits
    ]
    return {"items": items, "more": found.has_more, "complete": found.is_complete}


@router.get("chats/{uuid:chat_id}/export", response=described(ExportedChat), openapi_extra=a_file("text/markdown"))
def export_chat(request: ApiRequest, chat_id: UUID, query: Query[ExportQuery]) -> StreamingHttpResponse:
    return download(get_object_or_404(access.own_chats(request.auth), pk=chat_id), query.format)
