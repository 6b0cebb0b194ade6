from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.library import access, actions, binding, search

PAGE_SIZE = 50


def skill_list(request: UserRequest) -> HttpResponse:
    user, query = request.user, request.GET.get("q", "")
    skills = access.visible_skills(user)
    # One pass over the matches gives both the count and the page.
    page = Paginator(list(search.matching(skills, query).values_list("pk", flat=True)), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    by_id = skills.defer("cues", "triggers", "search_text").in_bulk(page.object_list)
    shown = [by_id[pk] for pk in page if pk in by_id]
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
    with refusal_shown(request):
        actions.restore_skill(get_object_or_404(access.deleted_skills(request.user), pk=skill_id), actor=request.user)
    return redirect("library:list")
