import posixpath

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def as_download(path: str, data: bytes) -> HttpResponse:
    """Never as a page: a bundled HTML or SVG file must not run on this origin."""
    disposition = content_disposition_header(True, posixpath.basename(path))
    return HttpResponse(data, "application/octet-stream", headers={"Content-Disposition": disposition})
