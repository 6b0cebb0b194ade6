"""Links into a team."""

from datetime import datetime
from typing import Any

from ninja import Field, Query, Router, Schema

from skillhub.api.replies import Page
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Paging
from skillhub.api.teams import ShownTeam, own_team, show_team
from skillhub.teams import invitations
from skillhub.teams.models import Membership
from skillhub.teams.views.invitations import link_to

router = Router(tags=["Teams"])


class NewInvitation(Exact):
    role: str = Field("member", description="`member` or `maintainer`.")
    days: int = Field(7, description=f"Until it expires: {invitations.MAX_DAYS} at most.")
    single_use: bool = True
    email: str = Field("", description="If given, the link works once, and only for this address.")


class ShownInvitation(Schema):
    id: int
    ending: str
    role: str
    email: str
    single_use: bool
    uses: int
    expires_at: datetime
    admits_newcomers: bool = Field(description="Whether someone with no account can make one with it.")


class MadeInvitation(ShownInvitation):
    url: str = Field(description="Never shown again.")


class HeldInvitation(Exact):
    token: str = Field(description="The link, or its last part.")


class Newcomers(Exact):
    allowed: bool = Field(description="Whether anyone's links can create accounts, and not only an administrator's.")


@router.get("teams/{int:team_id}/invitations", response=Page[ShownInvitation])
def list_invitations(request: ApiRequest, team_id: int, query: Query[Paging]) -> Any:
    return query.page(invitations.of_team(own_team(request, team_id), request.auth))


@router.post("teams/{int:team_id}/invitations", response=MadeInvitation)
def create_invitation(request: ApiRequest, team_id: int, body: NewInvitation) -> Any:
    invitation, token = invitations.create(own_team(request, team_id), actor=request.auth, **body.model_dump())
    return ShownInvitation.from_orm(invitation).model_dump() | {"url": link_to(request, token)}


@router.delete("teams/{int:team_id}/invitations/{int:invitation_id}", response={204: None})
def revoke_invitation(request: ApiRequest, team_id: int, invitation_id: int) -> None:
    invitations.revoke(own_team(request, team_id), invitation_id, actor=request.auth)


@router.post("invitations/redeem", response=ShownTeam)
def redeem_invitation(request: ApiRequest, body: HeldInvitation) -> Membership:
    return show_team(request, invitations.redeem(body.token.strip().rpartition("/")[2], request.auth).pk)


@router.get("invitations/newcomers", response=Newcomers)
def show_newcomers(request: ApiRequest) -> Newcomers:
    return Newcomers(allowed=invitations.all_admit_newcomers())


@router.put("invitations/newcomers", response=Newcomers)
def switch_newcomers(request: ApiRequest, body: Newcomers) -> Newcomers:
    """For administrators."""
    invitations.let_all_admit_newcomers(body.allowed, actor=request.auth)
    return body
