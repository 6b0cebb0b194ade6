"""A shared tool's set-up page, and a team's secrets."""

from collections.abc import Mapping

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts.access import UserRequest
from skillhub.core.navigation import next_path
from skillhub.teams.access import role_in, teams_of
from skillhub.teams.models import MAINTAINING, Team
from skillhub.tools.mcp import catalogue
from skillhub.tools.shared import access, overview, values
from skillhub.tools.shared.base import SharedTool
from skillhub.tools.shared.remote import SharedRemote
from skillhub.tools.shared.slots import label_in_words

SLOTS_A_PAGE = 20


def _tool(request: UserRequest, shared_tool_id: int) -> SharedTool:
    return access.tool_of(get_object_or_404(access.frozen_tools(request.user), pk=shared_tool_id))


def _team(request: UserRequest, team_id: int) -> Team:
    return get_object_or_404(teams_of(request.user), pk=team_id)


def _problems(request: UserRequest, error: ValidationError, labels: Mapping[str, str]) -> HttpResponse:
    """Only this is swapped, so what was typed stays in the form without ever being sent back."""
    problems = [f"{labels[slot_id]}: {' '.join(causes)}" for slot_id, causes in error.message_dict.items()]
    return render(request, "shared/problems.html", {"problems": problems})


@require_POST
def connect(request: UserRequest, shared_tool_id: int) -> HttpResponse:
    return HttpResponseClientRedirect(_tool(request, shared_tool_id).set_up_path(next_path(request), request.user))


@require_GET
def show(request: UserRequest, shared_tool_id: int) -> HttpResponse:
    tool = _tool(request, shared_tool_id)
    sources = {pk: "own" if row.user_id else "team" for pk, row in tool.values_for(request.user).items()}
    context = {
        "tool": tool,
        "next": next_path(request),
        "slots": [(slot, sources.get(slot.id)) for slot in tool.slots],
        "counterpart": tool.counterpart(request.user) if isinstance(tool, SharedRemote) else None,
    }
    return render(request, "shared/set_up.html", context)


@require_POST
def fill(request: UserRequest, shared_tool_id: int) -> HttpResponse:
    """An empty field keeps what the slot has."""
    tool = _tool(request, shared_tool_id)
    found = tool.values_for(request.user)
    typed = {slot: request.POST.get(slot.id, "") for slot in tool.slots}
    wanted = {slot: text for slot, text in typed.items() if text.strip() or slot.id not in found}
    try:
        values.set_own(tool.row.team, wanted, actor=request.user)
    except ValidationError as error:
        return _problems(request, error, {slot.id: label_in_words(slot.label) for slot in tool.slots})
    messages.success(request, _("Saved. %(name)s is ready for you.") % {"name": tool.name})
    return HttpResponseClientRedirect(next_path(request) or tool.set_up_path("", request.user))


@require_POST
def accept(request: UserRequest, shared_tool_id: int) -> HttpResponse:
    tool = _tool(request, shared_tool_id)
    if isinstance(tool, SharedRemote) and (own := tool.counterpart(request.user)):
        catalogue.accept(own.server, {own.pk: tool.definition["digest"]})
    return redirect(next_path(request) or reverse("shared:tool", args=[shared_tool_id]))


@require_GET
def secrets(request: UserRequest, team_id: int) -> HttpResponse:
    team = _team(request, team_id)
    role = role_in(team, request.user)
    page = Paginator(overview.of_team(team, request.user), SLOTS_A_PAGE).get_page(request.GET.get("page"))
    context = {"team": team, "role": role, "tab": "secrets", "may_set": role in MAINTAINING, "page": page}
    return render(request, "shared/secrets.html", context)


@require_POST
def set_secret(request: UserRequest, team_id: int, slot_id: str) -> HttpResponse:
    team = _team(request, team_id)
    if not (slot := overview.approved_slot(team, slot_id)):
        raise Http404
    try:
        values.set_for_team(team, slot, request.POST.get("value", ""), actor=request.user)
    except ValidationError as error:
        return _problems(request, error, {slot.id: label_in_words(slot.label)})
    messages.success(request, _("Saved. Every member without a value of their own now uses it."))
    return HttpResponseClientRedirect(next_path(request) or reverse("shared:secrets", args=[team_id]))


@require_POST
def clear_secret(request: UserRequest, team_id: int, slot_id: str) -> HttpResponse:
    values.clear_for_team(_team(request, team_id), slot_id, actor=request.user)
    messages.success(request, _("Removed. Each member is now asked for a value of their own."))
    return redirect(next_path(request) or reverse("shared:secrets", args=[team_id]))


@require_POST
def clear_own(request: UserRequest, team_id: int, slot_id: str) -> HttpResponse:
    values.clear_own(_team(request, team_id), slot_id, actor=request.user)
    messages.success(request, _("Your value is erased."))
    return redirect(next_path(request) or reverse("connectors:list"))
