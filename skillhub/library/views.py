from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.library import access, actions, binding
from skillhub.library.forms import FieldsForm, FileForm, SaveForm
from skillhub.library.models import Skill
from skillhub.tools.access import all_tools

PAGE_SIZE = 50


def skill_list(request: UserRequest) -> HttpResponse:
    query = request.GET.get("q", "")
    skills = access.matching(access.visible_skills(request.user), query).select_related("current")
    page = Paginator(skills, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "rows": binding.bind(list(page), request.user),
        "query": query,
        "has_own": access.own_skills(request.user).exists(),
    }
    return render(request, "library/list.html#results" if request.htmx else "library/list.html", context)


def edit(request: UserRequest, skill_id: int | None = None, *, as_file: bool = False) -> HttpResponse:
    user, skill, bound = request.user, None, None
    if skill_id is not None:
        skill = get_object_or_404(access.visible_skills(user).select_related("current"), pk=skill_id)
        (bound,) = binding.bind([skill], user)
        if skill.built_in:
            return render(request, "library/built_in.html", {"skill": skill, "row": bound})
    data = request.POST.copy() if request.method == "POST" else None
    form = (FileForm if as_file else FieldsForm)(data, bound, all_tools(user))
    if form.is_valid():
        with errors_shown_in(form):
            return _save(request, skill, form)
    if data and skill and data.get("based_on") != str(skill.version.number) and "text" in form.cleaned_data:
        data["based_on"] = str(skill.version.number)  # The user has now been told, and shown the other version.
        return render(request, "library/edit.html", {"form": form, "skill": skill, "as_file": as_file, "newer": True})
    warnings = binding.warnings(bound, user) if bound else []
    return render(
        request, "library/edit.html", {"form": form, "skill": skill, "as_file": as_file, "warnings": warnings}
    )


@transaction.atomic
def _save(request: UserRequest, skill: Skill | None, form: SaveForm) -> HttpResponse:
    user, text, enabled = request.user, form.cleaned_data["text"], form.cleaned_data["enabled"]
    if skill:
        skill = actions.change_skill(skill, text, actor=user, based_on=form.cleaned_data["based_on"])
        actions.set_enabled(skill, enabled, actor=user)
    else:
        skill = actions.create_skill(text, actor=user, enabled=enabled)
    messages.success(request, f"Saved {skill.name}.")
    if binding.warnings(binding.bind([skill], user)[0], user):
        return redirect("library:edit", skill.pk)
    return redirect("library:list")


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
