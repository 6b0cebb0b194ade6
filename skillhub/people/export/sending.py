"""A download that is sent while it is written."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from skillhub.core.streaming import piece_by_piece


def streamed(pieces: Iterator[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(True, name),
        "Content-Encoding": "identity",  # Keeps the gzip middleware off.
    }
    return StreamingHttpResponse(piece_by_piece(pieces), content_type=content_type, headers=headers)
