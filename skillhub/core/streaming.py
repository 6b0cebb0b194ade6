from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async

from skillhub.core.database import release_connection


async def piece_by_piece(pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django reads a plain iterator to its end before it sends anything."""
    while (piece := await sync_to_async(_next)(pieces)) is not None:
        yield piece


def _next(pieces: Iterator[bytes]) -> bytes | None:
    try:
        return next(pieces, None)
    finally:
        release_connection()  # A slow download must not hold one of the pool's.
