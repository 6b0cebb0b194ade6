"""Responses that a browser saves as a file. None is ever shown, so no stored page can run on this origin."""

import posixpath
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import IO

from asgiref.sync import sync_to_async
from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from skillhub.core.database import release_connection

ANY_FILE, CSV = "application/octet-stream", "text/csv; charset=utf-8"
PIECE_BYTES = 2**18


def whole(content: bytes | str | Iterable[bytes | str], path: str, content_type: str = ANY_FILE) -> HttpResponse:
    return HttpResponse(content, content_type, headers=_headers(posixpath.basename(path)))


def streamed(
    pieces: Iterator[bytes], name: str, content_type: str = ANY_FILE, size: int | None = None
) -> StreamingHttpResponse:
    # Keeps GZipMiddleware off. It would gzip each piece by itself, and browsers stop after the first.
    headers = _headers(name) | {"Content-Encoding": "identity"}
    if size is not None:
        headers["Content-Length"] = str(size)
    return StreamingHttpResponse(_piece_by_piece(pieces), content_type, headers=headers)


def just_written(file: IO[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    """All of the file up to its position. The response closes it."""
    return streamed(_pieces_of(file), name, content_type, size=file.tell())


def _headers(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, name) or "", "X-Content-Type-Options": "nosniff"}


def _pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(PIECE_BYTES):
            yield piece


async def _piece_by_piece(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django reads a plain iterator to its end before it sends anything."""
    while (piece := await sync_to_async(_next)(pieces)) is not None:
        yield piece


def _next(pieces: Iterator[bytes]) -> bytes | None:
    try:
        return next(pieces, None)
    finally:
        release_connection()  # A slow download must not hold one of the pool's.
