from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import F
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.agents.forms import AgentForm, ticked
from skillhub.agents.preview import briefing_of
from skillhub.connectors.access import chat_models
from skillhub.core.forms import errors_shown_in
from skillhub.core.text import whole_number, with_unix_lines
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.library import access, actions, agents
from skillhub.library.models import Skill, SkillVersion
from skillhub.library.search import first_of, to_pick_from
from skillhub.library.subscriptions import as_used
from skillhub.sharing import following, merging
from skillhub.sharing.views.common import version_of
from skillhub.skillformat.agents import AgentFile, parse_agent

AGENTS_A_PAGE, MATCHES_SHOWN = 30, 12


def agent_list(request: UserRequest) -> HttpResponse:
    user = request.user
    found = (
        access.visible_agents(user).select_related("current", "team").order_by(F("team").asc(nulls_first=True), "slug")
    )
    page = Paginator(found, AGENTS_A_PAGE).get_page(request.GET.get("page"))
    rows = [
        (used, used.current_id != newest.current_id) for newest, used in zip(page, as_used(page, user), strict=True)
    ]
    deleted = access.deleted_agents(user).order_by("-deleted_at").values("pk", "name")[:50]
    return render(request, "agents/list.html", {"page": page, "rows": rows, "deleted": deleted})


def edit(request: UserRequest, agent_id: int | None = None) -> HttpResponse:
    user = request.user
    agent = None if agent_id is None else get_object_or_404(access.own_agents(user), pk=agent_id)
    file, upstream = agent.agent if agent else AgentFile("", ""), _merged_version(request, agent)
    if agent and agent.upstream and upstream:
        file = parse_agent(merging.merge_versions(agent.upstream, agent.version, upstream).text)
    form = AgentForm(request.POST or None, file, agent.version.number if agent else None)
    chosen, gone = (ticked(request.POST, user), []) if form.is_bound else agents.skills_of(file, user)
    if form.is_valid():
        with errors_shown_in(form):
            return _save(request, agent, form, chosen, upstream)
    context = {"agent": agent, "form": form, "gone": gone, **_picker(user, chosen, "")}
    if file.model and not form.is_bound and not chat_models().filter(pk=file.model.id).exists():
        context["removed_model"] = file.model.name
    return render(request, "agents/edit.html", context | _preview(user, form["role"].value() or "", chosen))


def _merged_version(request: UserRequest, agent: Skill | None) -> SkillVersion | None:
    """The team's version whose changes clash with the user's, and are settled in this form."""
    if not (agent and (number := whole_number(request.GET.get("merge")))):
        return None
    if not (update := following.upstream_of(agent, request.user)):
        raise Http404
    return version_of(update.skill, number) if number > update.held.number else None


def _save(
    request: UserRequest, agent: Skill | None, form: AgentForm, chosen: list[Skill], upstream: SkillVersion | None
) -> HttpResponse:
    file, user = form.file(chosen), request.user
    if merging.has_conflict(file.role):
        raise ValidationError({"role": _('Both sides of a conflict are still here. Settle the part at "<<<<<<<".')})
    try:
        if agent:
            agents.change_agent(agent, file, actor=user, based_on=form.cleaned_data["based_on"], upstream=upstream)
        else:
            agent = agents.create_agent(file, actor=user)
    except actions.SavedMeanwhile:
        form.data = request.POST.copy()
        form.data.pop("based_on")
        raise ValidationError(
            _("This agent was saved somewhere else after you opened it. Save again to replace that.")
        ) from None
    messages.success(request, _("Saved."))
    return redirect("agents:edit", agent.pk)


def _picker(user: User, chosen: list[Skill], query: str) -> dict[str, Any]:
    others = access.visible_skills(user).exclude(pk__in=[skill.pk for skill in chosen])
    found = first_of(to_pick_from(others, query), MATCHES_SHOWN, user)
    return {"chosen": chosen, "skills": [*chosen, *as_used(found, user)], "query": query}


def _preview(user: User, role: str, chosen: list[Skill]) -> dict[str, Any]:
    try:
        system, tools = briefing_of(agents.compose("a", with_unix_lines(role).strip() or "…", "", None, chosen), user)
    except ValidationError as error:
        return {"problems": error.messages}
    return {"system": system, "tools": tools}


def skills(request: UserRequest) -> HttpResponse:
    found = _picker(request.user, ticked(request.GET, request.user), request.GET.get("q", ""))
    return render(request, "agents/edit.html#skills", found)


@require_POST
def preview(request: UserRequest) -> HttpResponse:
    shown = _preview(request.user, request.POST.get("role", ""), ticked(request.POST, request.user))
    return render(request, "agents/edit.html#preview", shown)


@require_POST
def delete(request: UserRequest, agent_id: int) -> HttpResponse:
    agent = get_object_or_404(access.own_agents(request.user), pk=agent_id)
    actions.delete_skill(agent, actor=request.user)
    offer_undo(request, _("Deleted %(name)s.") % {"name": agent.name}, reverse("agents:restore", args=[agent.pk]))
    return redirect("agents:list")


@require_POST
def restore(request: UserRequest, agent_id: int) -> HttpResponse:
    with refusal_shown(request):
        actions.restore_skill(get_object_or_404(access.deleted_agents(request.user), pk=agent_id), actor=request.user)
    return redirect("agents:list")
