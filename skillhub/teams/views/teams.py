from django.contrib import messages
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.navigation import next_path
from skillhub.teams import access, actions, invitations
from skillhub.teams.forms import DeleteForm, SettingsForm, TeamForm
from skillhub.teams.models import Membership
from skillhub.teams.views.frame import place_in, team_page


def team_list(request: UserRequest) -> HttpResponse:
    form = TeamForm(request.POST or None)
    if form.is_valid():
        with errors_shown_in(form):
            team = actions.create_team(form.cleaned_data["name"], actor=request.user)
            return HttpResponseRedirect(next_path(request) or reverse("teams:members", args=[team.pk]))
    context = {
        "form": form,
        "places": access.sized_memberships(request.user),
        "all_admit_newcomers": invitations.all_admit_newcomers,
    }
    return render(request, "teams/list.html", context)


def settings(request: UserRequest, team_id: int) -> HttpResponse:
    place = place_in(request, team_id)
    if request.method != "POST":
        return _settings_page(request, place)
    form = SettingsForm(request.POST)
    actions.require_owner(place.role)
    if form.is_valid():
        with errors_shown_in(form):
            actions.change_team(place.team, actor=request.user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("teams:settings", team_id)
    return _settings_page(request, place, form=form)


@require_POST
def delete(request: UserRequest, team_id: int) -> HttpResponse:
    place = place_in(request, team_id)
    form = DeleteForm(request.POST, prefix="delete")
    actions.require_owner(place.role)
    if form.is_valid():
        with errors_shown_in(form):
            actions.delete_team(place.team, form.cleaned_data["name"], actor=request.user)
            messages.success(request, _("Deleted %(team)s.") % {"team": place.team})
            return redirect("teams:list")
    return _settings_page(request, place, delete_form=form)


def _settings_page(request: UserRequest, place: Membership, **bound: SettingsForm | DeleteForm) -> HttpResponse:
    team = place.team
    context = {
        "form": SettingsForm(initial={name: getattr(team, name) for name in SettingsForm.base_fields}),
        "delete_form": DeleteForm(prefix="delete"),
        "is_last_owner": access.is_last_owner(place),
    }
    return team_page(request, place, "settings", **context | bound)
