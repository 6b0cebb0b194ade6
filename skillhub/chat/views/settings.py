"""A chat's overrides and a project's defaults, which are the same three things."""

from typing import Any, NamedTuple
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.chat import access, actions, projects
from skillhub.chat.inheritance import Setting
from skillhub.chat.models import Chat, Project
from skillhub.chat.setup import Setup, choices_of, project_of
from skillhub.core.errors import text_of
from skillhub.core.forms import errors_shown_in
from skillhub.core.text import whole_number
from skillhub.library import access as library
from skillhub.library.models import IS_AGENT, Skill
from skillhub.library.search import first_of, to_pick_from
from skillhub.library.subscriptions import as_used

SWITCH = {"on": True, "off": False}
NO_AGENT, KEPT = "none", "kept"
MATCHES_SHOWN = 8


class SkillRow(NamedTuple):
    skill: Skill
    chosen: bool | None
    setting: Setting[bool] | None
    is_outside_agent: bool


def chosen_project(request: UserRequest) -> Project | None:
    return _chosen(request, "project", access.own_projects(request.user))  # type: ignore[no-any-return]


def chosen_agent(request: UserRequest) -> Skill | None:
    found = _chosen(request, "agent", library.visible_agents(request.user))
    return found and as_used([found], request.user)[0]


def _chosen(request: UserRequest, name: str, rows: Any) -> Any:
    typed = (request.POST if request.method == "POST" else request.GET).get(name, "")
    return None if typed in ("", NO_AGENT, KEPT) else get_object_or_404(rows, pk=whole_number(typed))


def agent_choices(holder: Chat | Project, user: User) -> tuple[list[tuple[Any, str]], Any]:
    """Each agent that can be chosen, and the present choice."""
    found = as_used(library.visible_agents(user).select_related("team"), user)
    choices: list[tuple[Any, str]] = [
        (each.pk, f"{each.name} ({each.team})" if each.team else each.name) for each in found
    ]
    if holder.agent_id and not Setup(Chat(owner=user, agent_id=holder.agent_id)).agent:
        return [(KEPT, _("One that is no longer available")), *choices], KEPT
    return choices, holder.agent_id or (NO_AGENT if isinstance(holder, Chat) and holder.no_agent else "")


def switch_of(value: bool | None) -> str:
    return "" if value is None else "on" if value else "off"


def skill_rows(request: UserRequest, holder: Chat | Project) -> dict[str, Any]:
    """Those that something overrides, then some that could be."""
    user, query = request.user, request.POST.get("q") or request.GET.get("q", "")
    is_chat = isinstance(holder, Chat)
    setup = Setup(holder if isinstance(holder, Chat) else Chat(owner=user, project=holder))
    own, settings = choices_of(holder).skills, setup.resolved.skills
    listed = list({**settings, **own})
    shown = list(library.within_reach(user).filter(~IS_AGENT, pk__in=listed))
    # A project's chats may choose another agent or none, so its overrides are never limited to its agent's skills.
    if can_add := not (is_chat and setup.resolved.agent.value):
        others = library.visible_skills(user).exclude(pk__in=listed)
        shown += first_of(to_pick_from(others, query), MATCHES_SHOWN, user)
    rows = [
        SkillRow(each, own.get(each.pk), settings.get(each.pk), bool(setup.agent) and each.pk not in settings)
        for each in as_used(shown, user)
    ]
    base = reverse("chat:show" if is_chat else "chat:project", args=[holder.pk])
    return {"setup": setup, "rows": rows, "query": query, "base": base, "is_chat": is_chat, "can_add": can_add}


def override_skill(request: UserRequest, holder: projects.Holder, skill_id: int) -> HttpResponse:
    skill, problem = get_object_or_404(library.within_reach(request.user).exclude(IS_AGENT), pk=skill_id), ""
    try:
        projects.set_skill(holder, skill, SWITCH.get(request.POST.get("state", "")))
    except ValidationError as error:
        problem = text_of(error)
    holder.refresh_from_db()
    return render(request, "chat/overrides.html#rows", skill_rows(request, holder) | {"problem": problem})


class ChatSettings(forms.Form):
    def __init__(self, request: UserRequest, chat: Chat) -> None:
        project, (agents, agent) = project_of(chat), agent_choices(chat, request.user)
        initial = {"project": project and project.pk, "tools": switch_of(chat.tools), "agent": agent}
        super().__init__(request.POST or None, initial=initial)
        inherit = ("", _("As in the project") if project else _("Default"))
        described: dict[str, tuple[str, list[Any]]] = {
            "project": (_("Project"), [("", _("None")), *access.own_projects(request.user).values_list("pk", "name")]),
            "tools": (_("Tools"), [inherit, ("on", _("On")), ("off", _("Off"))]),
            "agent": (_("Agent"), [inherit, (NO_AGENT, _("No agent")), *agents]),
        }
        for name, (label, choices) in described.items():
            self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)


def _chat(request: UserRequest, chat_id: UUID) -> Chat:
    return get_object_or_404(access.listed_chats(request.user), pk=chat_id)


def show(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = _chat(request, chat_id)
    if request.htmx:
        return render(request, "chat/overrides.html#rows", skill_rows(request, chat))
    form, project = ChatSettings(request, chat), chosen_project(request)
    agent = chosen_agent(request)
    if form.is_valid():
        with errors_shown_in(form), transaction.atomic():
            if "project" in form.changed_data:
                projects.move_chat(chat, project)
            projects.set_tools(chat, SWITCH.get(form.cleaned_data["tools"]))
            if "agent" in form.changed_data:
                projects.set_agent(chat, agent, no_agent=form.cleaned_data["agent"] == NO_AGENT)
            messages.success(request, _("Saved."))
            return redirect("chat:settings", chat.pk)
    return render(request, "chat/settings.html", {"chat": chat, "form": form, **skill_rows(request, chat)})


@require_POST
def begin(request: UserRequest) -> HttpResponse:
    """Saves a chat before its first message, so that it can have overrides from the start."""
    chat = actions.create_chat(actor=request.user, project=chosen_project(request), agent=chosen_agent(request))
    return redirect("chat:settings", chat.pk)


def summary(request: UserRequest, chat_id: UUID) -> HttpResponse:
    chat = _chat(request, chat_id)
    return render(request, "chat/setup.html#summary", {"chat": chat, "setup": Setup(chat)})


@require_POST
def skill(request: UserRequest, chat_id: UUID, skill_id: int) -> HttpResponse:
    return override_skill(request, _chat(request, chat_id), skill_id)
