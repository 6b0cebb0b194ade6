"""Teams and their members."""

from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from skillhub.api.replies import Page
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Paging
from skillhub.teams import access, actions, blocks, members
from skillhub.teams.models import Membership, Team

router = Router(tags=["Teams"])


class TeamName(Exact):
    name: str


class TeamSettings(Exact):
    name: str | None = None
    review_required: bool | None = None
    tests_required: bool | None = None


class ShownTeam(Schema):
    id: int = Field(alias="team_id")
    name: str = Field(alias="team.name")
    review_required: bool = Field(alias="team.review_required")
    tests_required: bool = Field(alias="team.tests_required")
    members: int = Field(alias="size")
    role: str = Field(description="The caller's.")
    accepted: bool = Field(description="Until the caller accepts, the team switches nothing on for them.")


class NewMember(Exact):
    email: str = Field(description="An existing user's.")
    role: str = Field("member", description="`member` or `maintainer`.")


class NewRole(Exact):
    role: str = Field(description="`owner`, `maintainer` or `member`.")


class Member(Schema):
    id: int = Field(alias="user_id")
    email: str = Field(alias="user.email")
    address_confirmed: bool = Field(alias="user.address_confirmed")
    name: str = Field(alias="known_name")
    role: str
    accepted: bool


class NewBlock(Exact):
    kind: str = Field(description="`tool` or `host`.")
    value: str = Field(description="One name, or several parted by spaces or commas.")


class ShownBlock(Schema):
    id: int
    kind: str
    value: str


def own_team(request: ApiRequest, team_id: int) -> Team:
    return get_object_or_404(access.teams_of(request.auth), pk=team_id)


@router.get("teams", response=Page[ShownTeam])
def list_teams(request: ApiRequest, query: Query[Paging]) -> Any:
    return query.page(access.sized_memberships(request.auth))


@router.post("teams", response=ShownTeam)
def create_team(request: ApiRequest, body: TeamName) -> Membership:
    """The caller is its owner."""
    return show_team(request, actions.create_team(body.name, actor=request.auth).pk)


@router.get("teams/{int:team_id}", response=ShownTeam)
def show_team(request: ApiRequest, team_id: int) -> Membership:
    return get_object_or_404(access.sized_memberships(request.auth), team=team_id)


@router.put("teams/{int:team_id}", response=ShownTeam)
def change_team(request: ApiRequest, team_id: int, body: TeamSettings) -> Membership:
    """What is left out stays as it is."""
    actions.change_team(own_team(request, team_id), actor=request.auth, **body.model_dump())
    return show_team(request, team_id)


@router.delete("teams/{int:team_id}", response={204: None})
def delete_team(request: ApiRequest, team_id: int, name: str = "") -> None:
    """Deletes the team and its library for good. `name` must be the team's."""
    actions.delete_team(own_team(request, team_id), name, actor=request.auth)


@router.get("teams/{int:team_id}/members", response=Page[Member])
def list_members(request: ApiRequest, team_id: int, query: Query[Paging], q: str = "") -> Any:
    return query.page(access.members_of(own_team(request, team_id), q))


@router.post("teams/{int:team_id}/members", response=Member)
def add_member(request: ApiRequest, team_id: int, body: NewMember) -> Membership:
    """They have their role at once, are notified, and can accept or leave."""
    return members.add(own_team(request, team_id), body.email, body.role, actor=request.auth)


@router.post("teams/{int:team_id}/members/accept", response=ShownTeam)
def accept_team(request: ApiRequest, team_id: int) -> Membership:
    members.accept(own_team(request, team_id), actor=request.auth)
    return show_team(request, team_id)


@router.post("teams/{int:team_id}/members/leave", response={204: None})
def leave_team(request: ApiRequest, team_id: int) -> None:
    members.remove(own_team(request, team_id), request.auth.pk, actor=request.auth)


@router.put("teams/{int:team_id}/members/{int:member_id}", response=Member)
def change_role(request: ApiRequest, team_id: int, member_id: int, body: NewRole) -> Membership:
    return members.change_role(own_team(request, team_id), member_id, body.role, actor=request.auth)


@router.delete("teams/{int:team_id}/members/{int:member_id}", response={204: None})
def remove_member(request: ApiRequest, team_id: int, member_id: int) -> None:
    members.remove(own_team(request, team_id), member_id, actor=request.auth)


@router.get("teams/{int:team_id}/blocks", response=Page[ShownBlock])
def list_blocks(request: ApiRequest, team_id: int, query: Query[Paging]) -> Any:
    return query.page(own_team(request, team_id).blocks.all())


@router.post("teams/{int:team_id}/blocks", response=Page[ShownBlock])
def add_blocks(request: ApiRequest, team_id: int, body: NewBlock) -> Any:
    """Answers with the blocks as they are stored."""
    rows = blocks.block(own_team(request, team_id), body.kind, body.value, actor=request.auth)
    return {"items": rows, "count": len(rows)}


@router.delete("teams/{int:team_id}/blocks/{int:block_id}", response={204: None})
def remove_block(request: ApiRequest, team_id: int, block_id: int) -> None:
    blocks.unblock(own_team(request, team_id), block_id, actor=request.auth)
