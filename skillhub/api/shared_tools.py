"""The slots of a team's tools. A value can be set and cleared, but never read."""

from datetime import datetime
from http import HTTPStatus
from typing import Any

from django.http import Http404
from ninja import Field, Query, Router, Schema

from skillhub.api.replies import Page
from skillhub.api.root import ApiRequest
from skillhub.api.shapes import Exact, Paging
from skillhub.api.teams import own_team
from skillhub.teams.models import Team
from skillhub.tools.shared import overview, values
from skillhub.tools.shared.slots import Slot

router = Router(tags=["Shared tools"])
NOTHING = {HTTPStatus.NO_CONTENT: None}


class SlotUser(Schema):
    name: str
    address: str


class TeamSecret(Schema):
    set_by: str | None = Field(None, alias="set_by.email")
    set_at: datetime


class ListedSlot(Schema):
    id: str
    origin: str
    label: str
    tools: list[SlotUser]
    has_own: bool
    team_secret: TeamSecret | None


class Value(Exact):
    value: str = Field("", description="Stored encrypted, and never returned.")


def _slot(team: Team, slot_id: str) -> Slot:
    if not (slot := overview.approved_slot(team, slot_id)):
        raise Http404
    return slot


@router.get("teams/{int:team_id}/slots", response=Page[ListedSlot])
def list_slots(request: ApiRequest, team_id: int, query: Query[Paging]) -> Any:
    slots = overview.of_team(own_team(request, team_id), request.auth)
    return {"items": slots[query.offset : query.offset + query.limit], "count": len(slots)}


@router.put("teams/{int:team_id}/slots/{slug:slot_id}/own", response=NOTHING)
def set_own_value(request: ApiRequest, team_id: int, slot_id: str, body: Value) -> None:
    team = own_team(request, team_id)
    values.set_own(team, {_slot(team, slot_id): body.value}, actor=request.auth)


@router.delete("teams/{int:team_id}/slots/{slug:slot_id}/own", response=NOTHING)
def clear_own_value(request: ApiRequest, team_id: int, slot_id: str) -> None:
    values.clear_own(own_team(request, team_id), slot_id, actor=request.auth)


@router.put("teams/{int:team_id}/slots/{slug:slot_id}/team", response=NOTHING)
def set_team_secret(request: ApiRequest, team_id: int, slot_id: str, body: Value) -> None:
    """The calls of every member without a value of their own will use it."""
    team = own_team(request, team_id)
    values.set_for_team(team, _slot(team, slot_id), body.value, actor=request.auth)


@router.delete("teams/{int:team_id}/slots/{slug:slot_id}/team", response=NOTHING)
def clear_team_secret(request: ApiRequest, team_id: int, slot_id: str) -> None:
    values.clear_for_team(own_team(request, team_id), slot_id, actor=request.auth)
