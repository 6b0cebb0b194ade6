"""The body of a stranger's HTTP reply, read up to a limit however well it was compressed."""

import zlib
from collections.abc import Iterable, Iterator

import httpx

_INFLATE_STEP = 64 * 1024


def read(reply: httpx.Response, limit: int) -> bytes:
    """Stops once it has `limit` bytes or more. Raises zlib.error if they cannot be inflated."""
    body = bytearray()
    for chunk in _decoded(reply):
        body += chunk
        if len(body) >= limit:
            break
    return bytes(body)


def _decoded(reply: httpx.Response) -> Iterator[bytes]:
    """The body in small pieces. httpx would inflate all of a network chunk at once, however large it becomes."""
    chunks = reply.iter_raw()
    coding = reply.headers.get("content-encoding", "").strip().lower()
    if coding in ("gzip", "x-gzip", "deflate"):
        return _inflated(chunks)
    if coding in ("br", "zstd", "compress") or "," in coding:
        raise zlib.error("a coding that we did not ask for")
    return chunks


def _inflated(chunks: Iterable[bytes]) -> Iterator[bytes]:
    inflater = None
    for chunk in chunks:
        while chunk:
            if inflater is None or inflater.eof:  # A gzip body may be several members in a row.
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
            yield inflater.decompress(chunk, _INFLATE_STEP)
            chunk = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    if inflater and not inflater.eof:
        raise zlib.error("the body ends early")
