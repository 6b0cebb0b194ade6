"""What the scripts of the Files page and the message box call. A refusal comes back as text, with status 422."""

from collections.abc import Iterator
from http import HTTPStatus
from uuid import UUID

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from skillhub.accounts.access import UserRequest
from skillhub.files import access, attachments, paths, quota, workspace
from skillhub.files.errors import WorkspaceError
from skillhub.files.models import Extract, State


def _uploaded(request: UserRequest) -> Iterator[tuple[str, bytes]]:
    if not (uploads := request.FILES.getlist("file")):
        raise WorkspaceError(_("No file arrived. Choose one, then try again."))
    for each in uploads:
        quota.check_file_size(paths.name_from(each.name or ""), each.size or 0)
    return ((paths.name_from(each.name or ""), each.read()) for each in uploads)


@require_POST
def upload(request: UserRequest) -> HttpResponse:
    folder = paths.clean(request.GET.get("folder", ""))
    saved = [workspace.save(request.user, paths.join(folder, name), data).path for name, data in _uploaded(request)]
    return JsonResponse({"paths": saved}, status=HTTPStatus.CREATED)


@require_POST
def attach(request: UserRequest) -> HttpResponse:
    attachment = attachments.attach(request.user, *next(_uploaded(request)))
    return JsonResponse(
        {"id": attachment.pk, "url": reverse("files:attachment", args=[attachment.pk])}, status=HTTPStatus.CREATED
    )


@require_safe
def progress(request: UserRequest, attachment_id: UUID) -> HttpResponse:
    content = get_object_or_404(access.own_attachments(request.user), pk=attachment_id).content
    if content.state != State.READ:
        return JsonResponse(
            {"state": "failed" if content.state == State.FAILED else "reading", "note": content.problem}
        )
    notice, image_type = Extract.objects.values_list("notice", "image_type").get(pk=content.pk)
    thumbnail = image_type and reverse("files:thumbnail", args=[attachment_id])
    return JsonResponse({"state": "ready", "note": notice, "thumbnail": thumbnail})


@require_POST
def withdraw(request: UserRequest, attachment_id: UUID) -> HttpResponse:
    attachments.withdraw(get_object_or_404(access.own_attachments(request.user), pk=attachment_id))
    return HttpResponse(status=HTTPStatus.NO_CONTENT)
