"""One file of a version or a proposal, whole."""

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from skillhub.accounts.access import UserRequest
from skillhub.core import downloads
from skillhub.library.files import StoredFiles, as_text
from skillhub.library.models import SkillVersion
from skillhub.sharing.views.common import shared_skill, version_of, visible_proposal
from skillhub.skillformat import MAX_SKILL_BYTES


def of_version(request: UserRequest, shared_skill_id: int, number: int) -> HttpResponse:
    skill = shared_skill(request, shared_skill_id)
    back = reverse("sharing:version", args=[skill.pk, number])
    return _file(
        request,
        version_of(skill, number),
        _("%(name)s, version %(number)s") % {"name": skill.name, "number": number},
        back,
    )


def of_proposal(request: UserRequest, proposal_id: int) -> HttpResponse:
    proposal = visible_proposal(request, proposal_id)
    return _file(request, proposal.content, f"{proposal.name} #{proposal.pk}", proposal.path)


def _file(request: UserRequest, version: SkillVersion, holder: str, back: str) -> HttpResponse:
    path = request.GET.get("path", "SKILL.md")
    data = version.text.encode() if path == "SKILL.md" else StoredFiles(version).get(path)
    if data is None:
        raise Http404
    if "download" in request.GET:
        return downloads.whole(data, path)
    text = as_text(data) if len(data) <= MAX_SKILL_BYTES else None
    context = {"path": path, "size": len(data), "text": text, "holder": holder, "back": back}
    return render(request, "sharing/file.html", context)
