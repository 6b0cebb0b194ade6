"""Nothing that a user stored is ever shown on this origin, whatever it is called or claims to be."""

from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from skillhub.accounts.access import UserRequest
from skillhub.core import downloads
from skillhub.files import access
from skillhub.files.models import Content, Extract
from skillhub.files.workspace import pieces_of


@require_safe
def download(request: UserRequest, file_id: UUID) -> StreamingHttpResponse:
    file = get_object_or_404(access.own_files(request.user), pk=file_id)
    return _as_download(get_object_or_404(Content, pk=file.content_id), file.name)


@require_safe
def attached(request: UserRequest, attachment_id: UUID) -> StreamingHttpResponse:
    attachment = get_object_or_404(access.own_attachments(request.user), pk=attachment_id)
    return _as_download(attachment.content, attachment.name)


@require_safe
def thumbnail(request: UserRequest, attachment_id: UUID) -> HttpResponse:
    """Drawn afresh from the picture's pixels, so none of the upload's own bytes are in it."""
    attachment = get_object_or_404(access.own_attachments(request.user), pk=attachment_id)
    extract = get_object_or_404(Extract.objects.exclude(image_type="").only("thumbnail"), pk=attachment.content_id)
    return HttpResponse(bytes(extract.thumbnail), content_type="image/jpeg")


def _as_download(content: Content, name: str) -> StreamingHttpResponse:
    return downloads.streamed(pieces_of(content.pk), name, size=content.size)
