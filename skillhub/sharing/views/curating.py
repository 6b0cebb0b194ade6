"""What a skill's editors and its team's maintainers do to it."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.core.forms import errors_shown_in
from skillhub.core.text import whole_number
from skillhub.core.undo import offer_undo, refusal_as_notice
from skillhub.library.models import Skill
from skillhub.sharing import curation
from skillhub.sharing.forms import DeprecationForm, EditorForm, TagsForm
from skillhub.sharing.views.common import shared_skill, version_of
from skillhub.sharing.views.skills import frame
from skillhub.teams.access import maintains


def settings(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    skill, actor = shared_skill(request, shared_skill_id), request.user
    context = frame(request, skill, "settings")
    if not context["may_edit"]:
        raise PermissionDenied(_("Only a skill's editors and its team's maintainers change its settings."))
    posted, editors = {request.POST.get("part"): request.POST}, skill.listing.editors.order_by("email")
    tags = TagsForm(posted.get("tags"), initial={"tags": ", ".join(tag.name for tag in skill.listing.tags.all())})
    editor = EditorForm(posted.get("editor"), skill.team_id)
    deprecation = DeprecationForm(posted.get("deprecation"), initial={"reason": skill.deprecation})
    if tags.is_valid():
        with errors_shown_in(tags):
            curation.set_tags(skill, tags.cleaned_data["tags"], actor=actor)
            return _saved(request, skill, _("Saved the tags."))
    elif editor.is_valid():
        with errors_shown_in(editor):
            curation.set_editors(skill, [*editors, editor.cleaned_data["email"]], actor=actor)
            return _saved(request, skill, _("%(email)s is an editor.") % {"email": editor.cleaned_data["email"]})
    elif deprecation.is_valid():
        with errors_shown_in(deprecation):
            curation.deprecate(skill, deprecation.cleaned_data["reason"], actor=actor)
            return _saved(request, skill, _("It is deprecated."))
    elif "undeprecate" in request.POST:
        curation.deprecate(skill, "", actor=actor)
        return _saved(request, skill, _("It is no longer deprecated."))
    elif pk := whole_number(request.POST.get("remove")):
        removed = get_object_or_404(editors, pk=pk)
        curation.set_editors(skill, editors.exclude(pk=pk), actor=actor)
        return _saved(request, skill, _("%(removed)s is no longer an editor.") % {"removed": removed})
    context |= {"tags": tags, "editor": editor, "deprecation": deprecation, "editors": editors}
    return render(request, "sharing/settings.html", context)


def _saved(request: UserRequest, skill: Skill, notice: str) -> HttpResponse:
    messages.success(request, notice)
    return redirect("sharing:settings", skill.pk)


@require_POST
def recommend(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    skill, wanted = shared_skill(request, shared_skill_id), "recommended" in request.POST
    with refusal_as_notice(request):
        curation.recommend(skill, wanted, actor=request.user)
        done = _("It is now recommended to %(team)s.") if wanted else _("It is no longer recommended to %(team)s.")
        messages.success(request, done % {"team": skill.team})
    return redirect("sharing:settings", skill.pk)


@require_POST
def withdraw(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    curation.withdraw(skill, actor=request.user)
    undo = reverse("sharing:reinstate", args=[skill.pk]) if maintains(skill.team_id or 0, request.user) else ""
    offer_undo(request, _("Withdrew %(name)s.") % {"name": skill.name}, undo)
    return redirect("sharing:skill", skill.pk)


@require_POST
def reinstate(request: UserRequest, shared_skill_id: int) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    curation.reinstate(skill, actor=request.user)
    messages.success(request, _("%(name)s is back in the library.") % {"name": skill.name})
    return redirect("sharing:skill", skill.pk)


@require_POST
def roll_back(request: UserRequest, shared_skill_id: int, number: int) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    with refusal_as_notice(request):
        published = curation.roll_back(skill, version_of(skill, number), actor=request.user)
        messages.success(
            request,
            _("Version %(number)s now has what version %(other_number)s had.")
            % {"number": published.number, "other_number": number},
        )
    return redirect("sharing:versions", skill.pk)
