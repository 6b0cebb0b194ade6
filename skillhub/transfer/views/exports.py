import tempfile

from django.http import HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from skillhub.accounts.access import UserRequest
from skillhub.core import downloads
from skillhub.library.access import own_skills, visible_skills
from skillhub.library.models import Skill
from skillhub.transfer.exporting import PRE_APPROVAL, Export

CHECKED_AT_ONCE = 100  # With more skills, the page comes first and its warnings follow.


def export(request: UserRequest, skill_id: int | None = None) -> HttpResponseBase:
    skill = None if skill_id is None else get_object_or_404(visible_skills(request.user), pk=skill_id)
    skills = Skill.objects.filter(pk=skill.pk) if skill else own_skills(request.user)
    export, count = Export(skills, strict="strict" in request.GET), skills.count()
    if "download" in request.GET and count:
        return download(export, f"{skill.slug if skill else 'skills'}{'-strict' * export.strict}.zip")
    if is_checked := bool(request.htmx) or count <= CHECKED_AT_ONCE:
        export.rehearse()
    context = {"skill": skill, "count": count, "export": export, "is_checked": is_checked, "pre_approval": PRE_APPROVAL}
    return render(request, f"transfer/export.html{'#warnings' if request.htmx else ''}", context)


def download(export: Export, name: str) -> StreamingHttpResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115  # The response closes it.
    export.write_zip(file)
    return downloads.just_written(file, name, "application/zip")
