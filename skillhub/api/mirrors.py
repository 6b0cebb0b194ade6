"""The git repositories and indexes that a team's library follows."""

from datetime import datetime
from http import HTTPStatus
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema, Status

from skillhub.api.replies import Page
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Paging, only_among
from skillhub.api.teams import own_team
from skillhub.mirrors import access, actions
from skillhub.mirrors.models import Mirror
from skillhub.teams.access import teams_of

router = Router(tags=["Following a source"])


class NewSource(Exact):
    address: str = Field(description="Of a git repository or a skills index. Stored encrypted, and never returned.")
    ref: str = Field("", description="A branch, tag or commit.")
    folder: str = ""
    token: str = Field("", description="`TOKEN` or `USER:TOKEN`. Stored encrypted, and never returned.")
    minutes: int = Field(60, description="Between checks: 15, 60 or 1440.")


class SourceChange(Exact):
    address: str = ""
    ref: str | None = None
    folder: str | None = None
    token: str | None = Field(None, description="An empty one removes it.")
    minutes: int | None = None
    paused: bool | None = None


class Source(Schema):
    id: int
    label: str
    kind: str = Field(description="`git` or `index`; empty until a check has found out.")
    state: str = Field(description="`following`, `checking`, `failed` or `paused`.")
    problem: str
    ref: str
    folder: str
    has_token: bool
    minutes: int
    revision: str
    checked_at: datetime | None
    done: int
    total: int
    skills: int
    waiting: int = Field(description="Skills that wait for review.")
    troubled: int = Field(description="Skills that are broken, taken or gone.")

    @staticmethod
    def resolve_has_token(mirror: Mirror) -> bool:
        return bool(mirror.token)


class SourceSkill(Schema):
    path: str
    slug: str
    state: str = Field(description="`followed`, `broken`, `taken` or `gone`.")
    problem: str
    skill_id: int | None
    proposal_id: int | None


def _mirror(request: ApiRequest, mirror_id: int) -> Mirror:
    return get_object_or_404(access.with_counts(access.visible_mirrors(request.auth)), pk=mirror_id)


@router.get("teams/{int:team_id}/mirrors", response=Page[Source])
def list_sources(request: ApiRequest, team_id: int) -> Any:
    team = own_team(request, team_id)
    items = list(access.with_counts(access.visible_mirrors(request.auth).filter(team=team)))
    return {"items": items, "count": len(items)}


@router.post("teams/{int:team_id}/mirrors", response=Source)
@only_among(teams_of, "team_id")
def follow_source(request: ApiRequest, team_id: int, body: NewSource) -> Mirror:
    """Its first check starts at once."""
    team = own_team(request, team_id)
    return _mirror(request, actions.follow(team, actor=request.auth, **body.model_dump()).pk)


@router.get("mirrors/{int:mirror_id}", response=Source)
def get_source(request: ApiRequest, mirror_id: int) -> Mirror:
    return _mirror(request, mirror_id)


@router.get("mirrors/{int:mirror_id}/skills", response=Page[SourceSkill])
def list_source_skills(request: ApiRequest, mirror_id: int, query: Query[Paging]) -> Any:
    return query.page(access.items_of(_mirror(request, mirror_id)))


@router.patch("mirrors/{int:mirror_id}", response=Source)
@only_among(access.visible_mirrors, "mirror_id")
def change_source(request: ApiRequest, mirror_id: int, body: SourceChange) -> Mirror:
    """What is left out stays."""
    mirror, changes = _mirror(request, mirror_id), body.model_dump(exclude={"paused"}, exclude_defaults=True)
    with transaction.atomic():
        if changes or body.paused is None:
            actions.change(mirror, actor=request.auth, **changes)
        if body.paused is not None:
            actions.set_paused(mirror, body.paused, actor=request.auth)
    return _mirror(request, mirror_id)


@router.post("mirrors/{int:mirror_id}/check", response={HTTPStatus.ACCEPTED: Source})
def check_source(request: ApiRequest, mirror_id: int) -> Status[Mirror]:
    actions.check_now(_mirror(request, mirror_id), actor=request.auth)
    return Status(HTTPStatus.ACCEPTED, _mirror(request, mirror_id))


@router.delete("mirrors/{int:mirror_id}", response={HTTPStatus.NO_CONTENT: None})
def remove_source(request: ApiRequest, mirror_id: int) -> Status[None]:
    """The team keeps its skills. It can be restored for a day."""
    actions.remove(_mirror(request, mirror_id), actor=request.auth)
    return Status(HTTPStatus.NO_CONTENT, None)


@router.post("mirrors/{int:mirror_id}/restore", response=Source)
def restore_source(request: ApiRequest, mirror_id: int) -> Mirror:
    removed = get_object_or_404(access.visible_mirrors(request.auth, removed=True), pk=mirror_id)
    return _mirror(request, actions.restore(removed, actor=request.auth).pk)
