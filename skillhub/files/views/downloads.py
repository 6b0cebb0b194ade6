"""Nothing that a user stored is ever shown on this origin, whatever it is called or claims to be."""

from collections.abc import AsyncIterator
from uuid import UUID

from asgiref.sync import sync_to_async
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from skillhub.accounts.access import UserRequest
from skillhub.core.database import release_connection
from skillhub.files import access
from skillhub.files.models import Chunk, Content, Extract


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
    headers = {
        "Content-Disposition": content_disposition_header(True, name),
        "Content-Length": content.size,
        "Content-Encoding": "identity",  # Or the gzip middleware would pack it and drop its length.
        "X-Content-Type-Options": "nosniff",
    }
    ids = list(content.chunks.order_by("pk").values_list("pk", flat=True))
    return StreamingHttpResponse(_chunks(ids), content_type="application/octet-stream", headers=headers)


async def _chunks(ids: list[int]) -> AsyncIterator[bytes]:
    for chunk_id in ids:
        yield await sync_to_async(_chunk)(chunk_id)


def _chunk(chunk_id: int) -> bytes:
    try:
        return bytes(Chunk.objects.get(pk=chunk_id).data)
    finally:
        release_connection()  # A slow download must not hold one of the pool's.
