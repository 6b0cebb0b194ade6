from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from skillhub.accounts.access import UserRequest
from skillhub.activity import access, export
from skillhub.activity.filters import Filters
from skillhub.audit.models import Event
from skillhub.core import downloads
from skillhub.teams.access import role_in, teams_of

PAGE_SIZE = 50


@require_GET
def own(request: UserRequest) -> HttpResponseBase:
    return _log(request, access.own_events(request.user), "own")


@require_GET
def of_team(request: UserRequest, team_id: int) -> HttpResponseBase:
    team = get_object_or_404(teams_of(request.user), pk=team_id)
    frame = {"team": team, "role": role_in(team, request.user)}
    return _log(request, access.team_events(team, request.user), "team", **frame)


@require_GET
def everything(request: UserRequest) -> HttpResponseBase:
    return _log(request, access.all_events(request.user), "admin")


def _log(request: UserRequest, events: QuerySet[Event], scope: str, **frame: Any) -> HttpResponseBase:
    form = Filters(request.GET)
    events = form.applied_to(events, request.user) if form.is_valid() else events.none()
    if "csv" in request.GET and form.is_valid():
        return downloads.streamed(export.chunks(events, request.user), "audit-log.csv", downloads.CSV)
    lines = access.lines(events, request.user, PAGE_SIZE + 1)
    older = lines[PAGE_SIZE - 1].id if len(lines) > PAGE_SIZE else None
    context = {"form": form, "lines": lines[:PAGE_SIZE], "older": older, "scope": scope, "tab": "audit", **frame}
    return render(request, f"audit/{scope}.html", context)
