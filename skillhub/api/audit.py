"""The audit log, and a skill's use."""

from typing import Annotated, Any, Literal

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from skillhub.activity import access
from skillhub.activity.filters import Filters
from skillhub.api.root import ApiRequest
from skillhub.audit import usage
from skillhub.library.access import visible_skills
from skillhub.teams.access import teams_of

router = Router(tags=["Audit log"])


class EventQuery(Schema):
    scope: Literal["own", "team", "all"] = Field("own", description="`team` needs `team`; `all`, an administrator.")
    team: int | None = None
    kind: str = ""
    outcome: str = ""
    person: str = Field("", description="An email address.")
    what: str = ""
    skill: int | None = None
    since: str = Field("", description="A day, such as 2027-03-01.")
    until: str = ""
    before: int | None = Field(None, description="From the page before.")
    limit: Annotated[int, Field(ge=1, le=500)] = 100


class EventPage(Schema):
    items: list[access.Line]
    before: int | None = Field(description="Pass it to get the next page. Null on the last.")


@router.get("audit", response=EventPage)
def list_events(request: ApiRequest, query: Query[EventQuery]) -> Any:
    """Newest first. Only your own calls come with their arguments and results."""
    user, form = request.auth, Filters(query.model_dump())
    if not form.is_valid():
        raise ValidationError([f"{name}: {errors[0]}" for name, errors in form.errors.items()])
    if query.scope == "team" or query.team:
        events = access.team_events(get_object_or_404(teams_of(user), pk=query.team), user)
    else:
        events = access.all_events(user) if query.scope == "all" else access.own_events(user)
    lines = access.lines(form.applied_to(events, user), user, query.limit + 1)
    return {"items": lines[: query.limit], "before": lines[-2].id if len(lines) > query.limit else None}


@router.get("skills/{int:skill_id}/usage", response=list[usage.Day])
def read_usage(request: ApiRequest, skill_id: int) -> Any:
    """Each of the last 30 days, in UTC."""
    return usage.recent_days(get_object_or_404(visible_skills(request.auth), pk=skill_id).pk)
