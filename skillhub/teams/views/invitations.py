from http import HTTPStatus

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import site_origin
from skillhub.core.undo import refusal_as_notice
from skillhub.teams import access, invitations
from skillhub.teams.forms import InvitationForm
from skillhub.teams.views.frame import place_in, team_page


def link_to(request: HttpRequest, token: str) -> str:
    return site_origin(request) + reverse("teams:invitation", args=[token])


def invitation_list(request: UserRequest, team_id: int) -> HttpResponse:
    place, link = place_in(request, team_id), ""
    listed = invitations.of_team(place.team, request.user)
    form = InvitationForm(request.POST or None, place.role)
    if form.is_valid():
        with errors_shown_in(form):
            # No redirect: the token would have to wait in the session, which is stored as it is.
            link = link_to(request, invitations.create(place.team, actor=request.user, **form.cleaned_data)[1])
            form = InvitationForm(None, place.role)
    admits = request.user.is_admin or invitations.all_admit_newcomers()
    part = "#links" if request.htmx else ""
    return team_page(request, place, "invitations", part, form=form, link=link, invitations=listed, admits=admits)


@require_POST
def revoke(request: UserRequest, team_id: int, invitation_id: int) -> HttpResponse:
    invitations.revoke(place_in(request, team_id).team, invitation_id, actor=request.user)
    return redirect("teams:invitations", team_id)


@require_POST
def switch_newcomers(request: UserRequest) -> HttpResponse:
    invitations.let_all_admit_newcomers("allowed" in request.POST, actor=request.user)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


@login_not_required
def invitation(request: HttpRequest, invitation_token: str) -> HttpResponse:
    response = _answer(request, invitation_token)
    # With "no-referrer", browsers would send the form with `Origin: null`, which fails the CSRF check.
    response["Referrer-Policy"] = "strict-origin"
    response["X-Robots-Tag"] = "noindex"
    return response


def _answer(request: HttpRequest, token: str) -> HttpResponse:
    user = request.user if isinstance(request.user, User) else None
    if not (found := invitations.find(token)):
        return render(request, "teams/invitation.html", {"dead": _(invitations.DEAD)}, status=HTTPStatus.NOT_FOUND)
    if user and request.method == "POST":
        with refusal_as_notice(request):
            return redirect("teams:members", invitations.redeem(token, user).pk)
    context = {
        "invitation": found,
        "token": token,
        "is_member": user and access.memberships_of(user).filter(team=found.team, accepted=True).exists(),
        "objection": user and invitations.objection(found, user),
    }
    return render(request, "teams/invitation.html", context)
