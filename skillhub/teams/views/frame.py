"""What the pages of a team share."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from skillhub.accounts.access import UserRequest
from skillhub.teams import access
from skillhub.teams.models import Membership

PAGE_SIZE = 50


def place_in(request: UserRequest, team_id: int) -> Membership:
    return get_object_or_404(access.memberships_of(request.user), team=team_id)


def team_page(request: UserRequest, place: Membership, tab: str, part: str = "", /, **context: Any) -> HttpResponse:
    frame = {"team": place.team, "role": place.role, "tab": tab}
    return render(request, f"teams/{tab}.html{part}", frame | context)
