"""Agents. A team's is proposed, reviewed, followed and forked through the routes for skills, with its id."""

from http import HTTPStatus
from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router

from skillhub.agents.preview import briefing_of
from skillhub.api import shapes
from skillhub.api.replies import Page, Reply, described
from skillhub.api.root import ApiRequest
from skillhub.api.skills import numbered, upstream_of
from skillhub.connectors.access import chat_models
from skillhub.library import access, actions, agents
from skillhub.library.models import Skill
from skillhub.library.subscriptions import as_used
from skillhub.skillformat.agents import AgentFile

router = Router(tags=["Agents"])


class NewAgent(shapes.Exact):
    name: str
    role: str = Field(description="The role prompt.")
    description: str = ""
    model: shapes.Id | None = Field(None, description="An id from `GET models`. Without one, whichever the chat has.")
    skills: list[shapes.Id] = Field(default_factory=list, max_length=agents.MAX_SKILLS)


class NewAgentVersion(NewAgent):
    based_on: shapes.Number | None = Field(None, description="409 if that is no longer its newest version.")
    upstream: shapes.Number | None = Field(None, description="The team's version that you have merged into it.")


class ShownAgent(Reply):
    id: int
    name: str
    description: str
    role: str
    model: int | None
    skills: list[int]
    team: int | None
    version: int


class BriefedAgent(ShownAgent):
    prompt: str
    tools: list[str]


def _file(request: ApiRequest, body: NewAgent) -> AgentFile:
    skills = agents.among(request.auth, body.skills)
    if len(skills) != len(set(body.skills)):
        raise Http404
    model = get_object_or_404(chat_models(), pk=body.model) if body.model else None
    return agents.compose(body.name, body.role, body.description, model, skills)


def _described(agent: Skill) -> dict[str, Any]:
    file = agent.agent
    return {
        "id": agent.pk,
        **{name: getattr(file, name) for name in ("name", "description", "role")},
        "model": file.model.id if file.model else None,
        "skills": file.skill_ids,
        "team": agent.team_id,
        "version": agent.version.number,
    }


@router.get("agents", response=described(Page[ShownAgent]))
def list_agents(request: ApiRequest, query: Query[shapes.Paging]) -> Any:
    """Your own and your teams', each at the version that you run."""
    page = query.page(
        access.visible_agents(request.auth).select_related("current").order_by("slug", "pk"), lambda row: row
    )
    return page | {"items": list(map(_described, as_used(page["items"], request.auth)))}


@router.post("agents", response=described(ShownAgent))
def create_agent(request: ApiRequest, body: NewAgent) -> Any:
    return _described(agents.create_agent(_file(request, body), actor=request.auth))


@router.get("agents/{int:agent_id}", response=described(BriefedAgent))
def read_agent(request: ApiRequest, agent_id: int) -> Any:
    """With the exact `prompt`, and the `tools` that it can call for you."""
    (agent,) = as_used([get_object_or_404(access.visible_agents(request.auth), pk=agent_id)], request.auth)
    prompt, tools = briefing_of(agent.agent, request.auth)
    return _described(agent) | {"prompt": prompt, "tools": [tool.name for tool in tools]}


@router.put("agents/{int:agent_id}", response=described(ShownAgent))
@shapes.only_among(access.own_agents, "agent_id")
def change_agent(request: ApiRequest, agent_id: int, body: NewAgentVersion) -> Any:
    agent = get_object_or_404(access.own_agents(request.auth), pk=agent_id)
    upstream = numbered(upstream_of(agent).skill, body.upstream) if body.upstream else None
    file = _file(request, body)
    return _described(agents.change_agent(agent, file, actor=request.auth, based_on=body.based_on, upstream=upstream))


@router.delete("agents/{int:agent_id}", response={HTTPStatus.NO_CONTENT: None})
def delete_agent(request: ApiRequest, agent_id: int) -> None:
    """It can be restored for a day."""
    actions.delete_skill(get_object_or_404(access.own_agents(request.auth), pk=agent_id), actor=request.auth)


@router.post("agents/{int:agent_id}/restore", response={HTTPStatus.NO_CONTENT: None})
def restore_agent(request: ApiRequest, agent_id: int) -> None:
    actions.restore_skill(get_object_or_404(access.deleted_agents(request.auth), pk=agent_id), actor=request.auth)
