import io
import os
from typing import Any
from zoneinfo import ZoneInfo

from skillhub.files.child import Json, serve
from skillhub.personal.health.reading import opening
from skillhub.personal.health.reading.errors import Unreadable


class _Upload(io.FileIO):
    """Its position, which the parent shares, is the progress."""

    parent = os.getppid()

    def readinto(self, buffer: Any) -> int | None:
        if os.getppid() != self.parent:  # Killed. Another worker starts afresh.
            raise SystemExit
        return super().readinto(buffer)


def read(job: Json, _: bytes) -> Json:
    try:
        collector = opening.read(io.BufferedReader(_Upload(job["upload"]), 2**16), ZoneInfo(job["zone"]))
    except Unreadable as error:
        return {"problem": error.problem}
    spans: dict[str, dict[str, list[float]]] = {}
    with os.fdopen(job["pieces"], "wb") as out:
        for piece, first, last in collector.pieces():
            piece.write(out)
            span = spans.setdefault(piece.series.metric, {}).setdefault(piece.series.source, [first, last])
            span[:] = min(span[0], first), max(span[1], last)
    return collector.facts() | {"spans": spans}


if __name__ == "__main__":
    serve(read)
