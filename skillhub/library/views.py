from urllib.parse import urlencode

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.text import whole_number
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.library import access, actions, binding, search

PAGE_SIZE = 50


def skill_list(request: UserRequest) -> HttpResponse:
    user, query = request.user, request.GET.get("q", "")
    skills = access.visible_skills(user)
    number = whole_number(request.GET.get("page")) or 1
    shown, count = search.page_of(skills, query, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    page = Paginator(range(count), PAGE_SIZE).get_page(number)
    if count and not shown:
        return redirect(f"{request.path}?{urlencode({'q': query, 'page': page.number})}")
    context = {
        "page": page,
        "rows": zip(shown, binding.bind(shown, user), strict=True),
        "query": query,
        "has_own": access.own_skills(user).exists(),
        "drafts": access.own_drafts(user)
        .filter(changed=True)
        .order_by("-updated_at")
        .values("pk", "title", "skill", "updated_at")[:50],
        "deleted": access.deleted_skills(user).order_by("-deleted_at").values("pk", "name")[:50],
    }
    return render(request, "library/list.html#results" if request.htmx else "library/list.html", context)


@require_POST
def switch(request: UserRequest, skill_id: int) -> HttpResponse:
    skill = get_object_or_404(access.visible_skills(request.user), pk=skill_id)
    actions.set_enabled(skill, "enabled" in request.POST, actor=request.user)
    return HttpResponse(status=204)


@require_POST
def delete(request: UserRequest, skill_id: int) -> HttpResponse:
    skill = get_object_or_404(access.own_skills(request.user), pk=skill_id)
    actions.delete_skill(skill, actor=request.user)
    offer_undo(request, f"Deleted {skill.name}.", reverse("library:restore", args=[skill.pk]))
    return redirect("library:list")


@require_POST
def restore(request: UserRequest, skill_id: int) -> HttpResponse:
    either = access.deleted_skills(request.user) | access.own_skills(request.user)  # A save also brings it back.
    with refusal_shown(request):
        actions.restore_skill(get_object_or_404(either, pk=skill_id), actor=request.user)
    return redirect("library:list")
