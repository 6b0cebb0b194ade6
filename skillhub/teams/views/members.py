from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import next_path
from skillhub.core.undo import offer_undo, refusal_as_notice
from skillhub.teams import access, actions, members
from skillhub.teams.forms import AddForm
from skillhub.teams.models import MANAGES, Role, role_word
from skillhub.teams.views.frame import PAGE_SIZE, place_in, team_page


def member_list(request: UserRequest, team_id: int) -> HttpResponse:
    place, query = place_in(request, team_id), request.GET.get("q", "")
    form = AddForm(None, place.role)
    if request.method == "POST":
        actions.require_maintainer(place.role, _("Only an owner or a maintainer can add people."))
        form = AddForm(request.GET.dict() | request.POST.dict(), place.role)  # Undo has its fields in the address.
    if form.is_valid():
        with errors_shown_in(form):
            member = members.add(place.team, **form.cleaned_data, actor=request.user)
            messages.success(request, _("Added %(email)s. They are asked to accept.") % {"email": member.user.email})
            return redirect("teams:members", team_id)
    page = Paginator(access.members_of(place.team, query), PAGE_SIZE).get_page(request.GET.get("page"))
    manages = MANAGES.get(place.role, ())
    return team_page(request, place, "members", form=form, page=page, query=query, manages=manages, roles=Role.choices)


@require_POST
def change_role(request: UserRequest, team_id: int, member_id: int) -> HttpResponse:
    team = place_in(request, team_id).team
    with refusal_as_notice(request):
        member = members.change_role(team, member_id, request.POST.get("role", ""), actor=request.user)
        messages.success(
            request,
            _("The role of %(email)s is now %(role)s.") % {"email": member.user.email, "role": role_word(member.role)},
        )
    return redirect(next_path(request) or reverse("teams:members", args=[team_id]))


@require_POST
def remove(request: UserRequest, team_id: int, member_id: int) -> HttpResponse:
    team, page = place_in(request, team_id).team, reverse("teams:members", args=[team_id])
    with refusal_as_notice(request):
        member = members.remove(team, member_id, actor=request.user)
        if member.user == request.user:
            return redirect("teams:list")
        again = {"email": member.user.email, "role": Role.MAINTAINER if member.role == Role.OWNER else member.role}
        offer_undo(request, _("Removed %(email)s.") % {"email": member.user.email}, f"{page}?{urlencode(again)}")
    return redirect(next_path(request) or page)


@require_POST
def accept(request: UserRequest, team_id: int) -> HttpResponse:
    team = place_in(request, team_id).team
    with refusal_as_notice(request):
        members.accept(team, actor=request.user)
        messages.success(request, _("You are in %(team)s.") % {"team": team})
    return redirect("teams:members", team_id)


@require_POST
def leave(request: UserRequest, team_id: int) -> HttpResponse:
    team = place_in(request, team_id).team
    with refusal_as_notice(request):
        members.remove(team, request.user.pk, actor=request.user)
        messages.success(request, _("You left %(team)s.") % {"team": team})
        return redirect("teams:list")
    return redirect("teams:settings", team_id)
