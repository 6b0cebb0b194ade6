"""A zip that is sent while it is written."""

import json
import stat
import time
import zipfile
from collections.abc import Iterable, Iterator
from io import BytesIO

from django.core.serializers.json import DjangoJSONEncoder

Entry = tuple[str, Iterable[bytes]]  # A path, and its content in pieces. A folder's path ends in a slash.
PIECE_BYTES = 2**18


class _Outlet(BytesIO):
    def tell(self) -> int:
        """Refusing makes `zipfile` put each size after its data, and never go back to what was already sent."""
        raise OSError

    def take(self) -> bytes:
        data = self.getvalue()
        self.seek(0)
        self.truncate()
        return data

    @property
    def is_full(self) -> bool:
        return super().tell() >= PIECE_BYTES


def zipped(entries: Iterable[Entry]) -> Iterator[bytes]:
    outlet, now = _Outlet(), time.gmtime()[:6]
    with zipfile.ZipFile(outlet, "w") as archive:
        for path, pieces in entries:
            info = zipfile.ZipInfo(path, now)
            info.compress_type = zipfile.ZIP_DEFLATED
            info.external_attr = (stat.S_IFDIR | 0o755 if info.is_dir() else stat.S_IFREG | 0o644) << 16
            with archive.open(info, "w") as file:
                for piece in pieces:
                    file.write(piece)
                    if outlet.is_full:
                        yield outlet.take()
    yield outlet.take()


def json_of(value: object) -> bytes:
    """What a model or a server wrote can hold half of a surrogate pair, which is written as JSON's own escape."""
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=2).encode(errors="backslashreplace")


def json_list(values: Iterable[object]) -> Iterator[bytes]:
    yield b"["
    for position, value in enumerate(values):
        yield (b",\n" if position else b"\n") + json_of(value)
    yield b"\n]\n"
