"""A team's skill, and the version of it that the user runs."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.text import whole_number
from skillhub.core.undo import refusal_as_notice
from skillhub.library import agents
from skillhub.library.access import commands, own_skills_and_agents
from skillhub.library.models import Skill
from skillhub.sharing import access, comparison, following, powers
from skillhub.sharing.reviewing import UNSETTLED
from skillhub.sharing.views.common import shared_skill, version_of
from skillhub.teams.access import maintains

VERSIONS_A_PAGE, PROPOSALS_SHOWN = 20, 5


def frame(request: UserRequest, skill: Skill, tab: str) -> dict[str, Any]:
    """What every tab of a skill's page shows."""
    held = following.subscription_of(skill, request.user)
    return {
        "skill": skill,
        "tab": tab,
        "running": held.version if held else skill.version,
        "follows": not held or held.follows,
        "own": own_skills_and_agents(request.user).filter(slug=skill.slug).only("name").first(),
        "may_edit": access.may_edit(skill, request.user),
        "maintains": maintains(skill.team_id or 0, request.user),
    }


def overview(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    context = frame(request, skill, "overview")
    running, proposals = context["running"], skill.proposals.filter(state__in=UNSETTLED)
    context |= {
        "as_run": skill.at(running),
        "whole": comparison.between(None, running),
        "update": comparison.between(running, skill.version) if running != skill.version else None,
        "command": commands(request.user, {skill.pk: skill.slug})[skill.pk],
        "proposals": proposals.select_related("proposer")[:PROPOSALS_SHOWN],
        "proposal_count": proposals.count(),
    }
    if agent := context["whole"].new.agent:
        newest = {each.pk: each.current_id for each in agents.among(request.user, agent.skill_ids)}
        used, context["gone"] = agents.skills_of(agent, request.user)
        context["lineup"] = [(each, each.current_id != newest.get(each.pk)) for each in used]
    return render(request, "sharing/skill.html", context)


def versions(request: UserRequest, shared_skill_id: int, number: int | None = None) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    context = frame(request, skill, "versions")
    version = version_of(skill, skill.version.number if number is None else number)
    could_move = version != context["running"] and not (skill.withdrawn or (context["own"] and not skill.is_agent))
    usual = context["running"].number if could_move else version.number - 1
    against = whole_number(request.GET.get("against")) or usual
    base = version_of(skill, against) if against else None
    listed = Paginator(access.versions_of(skill).only("skill", "number", "note", "created_at"), VERSIONS_A_PAGE)
    others = {version.number - 1, context["running"].number, skill.version.number, against} - {0, version.number}
    context |= {
        "version": version,
        "base": base,
        "others": sorted(others, reverse=True),
        "diff": comparison.between(base, version),
        "gains_for_you": powers.gains(context["running"], version),
        "gains_for_all": powers.gains(skill.version, version) if context["may_edit"] else [],
        "proposal": skill.proposals.filter(published=version).select_related("reviewer").first(),
        "page": listed.get_page((skill.version.number - version.number) // VERSIONS_A_PAGE + 1),
    }
    return render(request, "sharing/versions.html", context)


@require_POST
def follow(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    with refusal_as_notice(request):
        held = following.follow(shared_skill(request, shared_skill_id), actor=request.user)
        messages.success(
            request, _("You follow its updates, from version %(number)s.") % {"number": held.version.number}
        )
    return redirect("sharing:skill", shared_skill_id)


@require_POST
def pin(request: UserRequest, shared_skill_id: int, number: int) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    with refusal_as_notice(request):
        following.pin(skill, version_of(skill, number), actor=request.user)
        messages.success(request, _("You stay on version %(number)s.") % {"number": number})
    return redirect("sharing:skill", skill.pk)


@require_POST
def accept(request: UserRequest, shared_skill_id: int, number: int) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    with refusal_as_notice(request):
        held = following.accept_update(skill, version_of(skill, number), actor=request.user)
        messages.success(request, _("You now run version %(number)s.") % {"number": held.version.number})
    return redirect("sharing:skill", skill.pk)
