"""A skill's versions."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.undo import refusal_shown
from skillhub.library import access, actions
from skillhub.library.files import StoredFiles
from skillhub.studio import changes

VERSIONS_A_PAGE = 30


def history(request: UserRequest, skill_id: int, number: int | None = None) -> HttpResponse:
    skill = get_object_or_404(access.own_skills(request.user).select_related("current"), pk=skill_id)
    version = skill.version if number is None else get_object_or_404(skill.versions, number=number)
    against_current = "current" in request.GET and version != skill.version
    base = skill.version if against_current else skill.versions.filter(number=version.number - 1).first()
    versions = Paginator(skill.versions.defer("text", "manifest").order_by("-number"), VERSIONS_A_PAGE)
    context = {
        "skill": skill,
        "version": version,
        "against_current": against_current,
        "page": versions.get_page((skill.version.number - version.number) // VERSIONS_A_PAGE + 1),
        "changes": changes.between(
            (base.text, StoredFiles(base)) if base else None, (version.text, StoredFiles(version))
        ),
    }
    return render(request, "studio/history.html", context)


@require_POST
def restore(request: UserRequest, skill_id: int, number: int) -> HttpResponse:
    skill = get_object_or_404(access.own_skills(request.user), pk=skill_id)
    with refusal_shown(request):
        skill = actions.restore_version(get_object_or_404(skill.versions, number=number), actor=request.user)
        messages.success(
            request,
            _("Version %(number)s now has what version %(other_number)s had.")
            % {"number": skill.version.number, "other_number": number},
        )
    return redirect("studio:history", skill.pk)
