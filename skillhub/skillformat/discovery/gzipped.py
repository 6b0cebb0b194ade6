"""A gzip stream that can be read in any order. GzipFile starts again from the top at every step back."""

import zlib
from functools import lru_cache
from typing import IO

from .limits import MAX_ENTRIES, MAX_SOURCE_BYTES, too_large

MAGIC = b"\x1f\x8b"

_BLOCK = 1024 * 1024
_CHUNK = 16 * 1024
_GZIP = 16 + zlib.MAX_WBITS
_LONGEST = MAX_SOURCE_BYTES + MAX_ENTRIES * 2048  # The files, and tar's headers and padding.


class Gzipped:
    """Keeps the decompressor's state (about 50 KiB) at the start of each block, and resumes from the nearest."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._starts = [(0, zlib.decompressobj(_GZIP))]
        self._block = lru_cache(maxsize=8)(self._inflate)
        self._position = 0

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> int:
        self._position = position
        return position

    def read(self, size: int) -> bytes:
        data = self.read_at(self._position, size)
        self._position += len(data)
        return data

    def read_at(self, position: int, size: int) -> bytes:
        pieces = []
        while size > 0:
            index, offset = divmod(position, _BLOCK)
            self._reach(index)
            if index >= len(self._starts) or not (piece := self._block(index)[offset : offset + size]):
                break
            pieces.append(piece)
            position, size = position + len(piece), size - len(piece)
        return b"".join(pieces)

    def check_to_the_end(self) -> None:
        """The checksum comes last."""
        self._reach(_LONGEST)

    def _reach(self, index: int) -> None:
        while len(self._starts) <= index and len(self._block(len(self._starts) - 1)) == _BLOCK:
            if len(self._starts) * _BLOCK > _LONGEST:
                raise too_large()

    def _inflate(self, index: int) -> bytes:
        offset, state = self._starts[index]
        state, block = state.copy(), bytearray()
        while len(block) < _BLOCK:
            self._file.seek(offset)
            chunk = self._file.read(_CHUNK)
            if state.eof:
                if not chunk.startswith(MAGIC):
                    return bytes(block)
                state = zlib.decompressobj(_GZIP)
            piece = state.decompress(chunk, _BLOCK - len(block))
            if not (chunk or piece or state.eof):
                raise EOFError
            block += piece
            offset += len(chunk) - len(state.unused_data if state.eof else state.unconsumed_tail)
        if index == len(self._starts) - 1:
            self._starts.append((offset, state))
        return bytes(block)
