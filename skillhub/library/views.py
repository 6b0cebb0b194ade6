from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.accounts.models import User
from skillhub.core.text import whole_number
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.library import access, actions, binding, embedding, search
from skillhub.library.models import Skill, SkillVersion, Subscription
from skillhub.library.subscriptions import as_used
from skillhub.teams.access import teams_of

PAGE_SIZE = 30


def skill_list(request: UserRequest) -> HttpResponse:
    user, query = request.user, request.GET.get("q", "")
    number = whole_number(request.GET.get("page")) or 1
    shown, count = search.page_of(user, query, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    page = Paginator(range(count), PAGE_SIZE).get_page(number)
    if count and not shown:
        return redirect(f"{request.path}?{urlencode({'q': query, 'page': page.number})}")
    context = {
        "page": page,
        "rows": _rows(shown, user),
        "query": query,
        "embedding": embedding.model().status(),
        "has_own": access.own_skills(user).exists(),
        "drafts": access.own_drafts(user)
        .filter(changed=True)
        .order_by("-updated_at")
        .values("pk", "title", "skill", "updated_at")[:50],
        "deleted": access.deleted_skills(user).order_by("-deleted_at").values("pk", "name")[:50],
    }
    return render(request, "library/list.html#results" if request.htmx else "library/list.html", context)


def _rows(skills: list[Skill], user: User) -> Iterator[dict[str, Any]]:
    """A team's skill is described as the user runs it."""
    teams = teams_of(user).in_bulk() if any(each.team_id or each.upstream_id for each in skills) else {}
    shared = {each.pk: each.slug for each in skills if each.team_id}
    commands = access.commands(user, shared)
    pins = Subscription.objects.filter(user=user, skill__in=list(shared), follows=False)
    pinned = set(pins.values_list("skill", flat=True))
    held = SkillVersion.objects.filter(pk__in=[each.upstream_id or 0 for each in skills], skill__team__in=list(teams))
    upstreams = {pk: rest for pk, *rest in held.values_list("pk", "skill__team", "skill__current", "skill__withdrawn")}
    used = as_used(skills, user)
    for newest, skill, tools in zip(skills, used, binding.bind_as_used(used, user), strict=True):
        team_id, theirs, withdrawn = upstreams.get(skill.upstream_id or 0, (skill.team_id, None, False))
        yield {
            "skill": skill,
            "tools": tools,
            "command": commands.get(skill.pk, skill.slug),
            "team": teams.get(team_id),
            "is_pinned": skill.pk in pinned,
            "is_behind": skill.current_id != newest.current_id,
            "upstream_moved": theirs not in (None, skill.upstream_id) and not withdrawn,
        }


@require_POST
def switch(request: UserRequest, skill_id: int) -> HttpResponse:
    skill = get_object_or_404(access.visible_skills(request.user), pk=skill_id)
    actions.set_enabled(skill, "enabled" in request.POST, actor=request.user)
    return HttpResponse(status=204)


@require_POST
def delete(request: UserRequest, skill_id: int) -> HttpResponse:
    skill = get_object_or_404(access.own_skills(request.user), pk=skill_id)
    actions.delete_skill(skill, actor=request.user)
    offer_undo(request, _("Deleted %(name)s.") % {"name": skill.name}, reverse("library:restore", args=[skill.pk]))
    return redirect("library:list")


@require_POST
def restore(request: UserRequest, skill_id: int) -> HttpResponse:
    either = access.deleted_skills(request.user) | access.own_skills(request.user)  # A save also brings it back.
    with refusal_shown(request):
        actions.restore_skill(get_object_or_404(either, pk=skill_id), actor=request.user)
    return redirect("library:list")
