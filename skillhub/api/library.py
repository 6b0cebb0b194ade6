"""Skills."""

from http import HTTPStatus
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from skillhub.api import shapes
from skillhub.api.replies import Page, described
from skillhub.api.root import ApiRequest
from skillhub.api.skills import numbered, own, readable, upstream_of
from skillhub.library import access, actions, binding, search
from skillhub.library.models import Skill
from skillhub.library.subscriptions import as_used

router = Router(tags=["Skills"])


class SkillText(shapes.Exact):
    text: str = Field(description="A skill file, with frontmatter or in heading form.")
    files: shapes.Bundle | None = None


class NewVersion(SkillText):
    based_on: shapes.Number | None = Field(None, description="The version you started from. 409 if there is a newer.")
    upstream: shapes.Number | None = Field(None, description="For a fork: the team's version that you merged into it.")


class SavedSkill(Schema):
    id: int
    name: str
    warnings: list[str]


class Switch(shapes.Exact):
    enabled: bool


class ListedSkill(Schema):
    id: int
    name: str
    description: str
    enabled: bool


class ShownSkill(shapes.Content):
    id: int
    name: str
    description: str
    enabled: bool
    built_in: bool
    command: str
    team: int | None
    version: int
    tools: list[shapes.ListedTool]
    warnings: list[str]


class SkillQuery(shapes.Paging):
    q: str = ""


@router.get("skills", response=Page[ListedSkill])
def list_skills(request: ApiRequest, query: Query[SkillQuery]) -> Any:
    items, count = search.page_of(request.auth, query.q, query.offset, query.limit)
    return {"items": as_used(items, request.auth), "count": count}


def _saved(request: ApiRequest, skill: Skill) -> SavedSkill:
    warnings = binding.warnings(skill, request.auth)
    return SavedSkill(id=skill.pk, name=skill.name, warnings=[str(warning) for warning in warnings])


@router.post("skills", response=SavedSkill)
def create_skill(request: ApiRequest, body: SkillText) -> SavedSkill:
    """The new skill is switched off."""
    return _saved(request, actions.create_skill(body.text, files=body.files or {}, actor=request.auth))


@router.put("skills/{int:skill_id}", response=SavedSkill)
def change_skill(request: ApiRequest, skill_id: int, body: NewVersion) -> SavedSkill:
    """Without `files`, the bundled files stay."""
    skill = own(request.auth, skill_id)
    upstream = numbered(upstream_of(skill).skill, body.upstream) if body.upstream else None
    skill = actions.change_skill(
        skill, body.text, actor=request.auth, files=body.files, based_on=body.based_on, upstream=upstream
    )
    return _saved(request, skill)


@router.get("skills/{int:skill_id}", response=described(ShownSkill))
def read_skill(request: ApiRequest, skill_id: int) -> Any:
    """A team's skill is given at the version that you run."""
    (skill,) = as_used([readable(request.auth, skill_id)], request.auth)
    return {
        **{name: getattr(skill, name) for name in ("id", "name", "description", "enabled", "built_in")},
        "command": access.commands(request.auth, {skill.pk: skill.slug})[skill.pk],
        "team": skill.team_id,
        "version": skill.version.number,
        **shapes.content(skill.version),
        "tools": shapes.tools(skill.name, binding.bind([skill], request.auth)[0]),
        "warnings": [str(warning) for warning in binding.warnings(skill, request.auth)],
    }


@router.delete("skills/{int:skill_id}", response={HTTPStatus.NO_CONTENT: None})
def delete_skill(request: ApiRequest, skill_id: int) -> None:
    """It can be restored for a day."""
    actions.delete_skill(own(request.auth, skill_id), actor=request.auth)


@router.put("skills/{int:skill_id}/enabled", response=Switch)
def switch_skill(request: ApiRequest, skill_id: int, body: Switch) -> Switch:
    skill = get_object_or_404(access.visible_skills(request.auth), pk=skill_id)
    actions.set_enabled(skill, body.enabled, actor=request.auth)
    return body
