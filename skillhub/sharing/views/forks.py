"""A user's own skill beside the team's that it came from."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.core.undo import refusal_as_notice
from skillhub.library.access import own_skills_and_agents
from skillhub.library.files import StoredFiles
from skillhub.library.models import Skill, SkillVersion
from skillhub.sharing import comparison, following
from skillhub.sharing.views.common import shared_skill, version_of
from skillhub.studio import changes


@require_POST
def fork(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    with refusal_as_notice(request):
        copy = following.fork(shared_skill(request, shared_skill_id), actor=request.user)
        placed = _("This is your own copy. It takes the place of the team's for you.")
        messages.success(request, _("This is your own copy.") if copy.is_agent else placed)
        return redirect("studio:skill", copy.pk)
    return redirect("sharing:skill", shared_skill_id)


def upstream(request: UserRequest, skill_id: int) -> HttpResponse:
    skill, update = _fork(request, skill_id)
    held, mine = update.held, skill.version
    context = {
        "skill": skill,
        "update": update,
        "diff": comparison.between(held, update.newest) if update.is_behind else None,
        "own_changes": changes.between((held.text, StoredFiles(held)), (mine.text, StoredFiles(mine))),
    }
    return render(request, "sharing/upstream.html", context)


@require_POST
def take(request: UserRequest, skill_id: int, number: int) -> HttpResponse:
    skill, update = _fork(request, skill_id)
    with refusal_as_notice(request):
        if place := _take(skill, version_of(update.skill, number), request.user):
            messages.warning(request, _("Some of the changes clash with yours. Settle them here, then save."))
            return redirect(place)
        messages.success(request, _("Your skill now has the changes of version %(number)s.") % {"number": number})
    return redirect("sharing:upstream", skill.pk)


def _take(skill: Skill, version: SkillVersion, user: User) -> str:
    """Where to settle what clashes, if anything does."""
    if skill.is_agent:
        clashes = following.merge_upstream(skill, version, actor=user)
        return reverse("agents:edit", args=[skill.pk], query={"merge": version.number}) if clashes else ""
    draft = following.take_upstream(skill, version, actor=user)
    return reverse("studio:editor", args=[draft.pk]) if draft else ""


def _fork(request: UserRequest, skill_id: int) -> tuple[Skill, following.Update]:
    skill = get_object_or_404(own_skills_and_agents(request.user), pk=skill_id)
    if not (update := following.upstream_of(skill, request.user)):
        raise Http404
    return skill, update
