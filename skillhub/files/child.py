"""Work in a child process. A parser of hostile files can spin, swell or crash, and only a process can be stopped."""

import json
import logging
import math
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from gettext import translation
from pathlib import Path
from traceback import extract_tb
from typing import IO, Any

from skillhub.core import words
from skillhub.core.words import gettext as _

log = logging.getLogger(__name__)
Json = dict[str, Any]
_PACKAGE_PARENT = Path(__file__).resolve().parents[2]
_CATALOGUES = _PACKAGE_PARENT / "skillhub/locale"
# Each further thread or arena reserves address space, which is what the memory limit counts.
_ENVIRONMENT = {"PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
_HEARTBEAT_SECONDS = 1
_NICENESS = 10  # Chats come first.


class Refused(Exception):
    """The job cannot be done. The user reads why."""


def run(
    module: str,
    job: Json,
    data: bytes = b"",
    *,
    seconds: float,
    memory: int,
    heartbeat: Callable[[], None] | None = None,
    files: Sequence[IO[bytes]] = (),
    language: str = "en",
) -> Json:
    """Runs a module that calls `serve`. An exception from `heartbeat` stops it. `files` stay open in it."""
    end = time.monotonic() + seconds
    with tempfile.TemporaryFile() as request:
        heading = {"job": job, "seconds": seconds, "memory": memory, "language": language}
        request.writelines([json.dumps(heading).encode(), b"\n", data])
        request.seek(0)
        with subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=request,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            pass_fds=[file.fileno() for file in files],
            env={"PYTHONPATH": str(_PACKAGE_PARENT), **_ENVIRONMENT},
        ) as process:
            try:
                while (output := _output(process, min(_HEARTBEAT_SECONDS, end - time.monotonic()))) is None:
                    if time.monotonic() >= end:
                        raise Refused(
                            _("It took more than %(seconds)s seconds. Try a smaller part of it.")
                            % {"seconds": f"{seconds:g}"}
                        )
                    if heartbeat:
                        heartbeat()
            finally:
                process.kill()
    reply: Json = {"crash": f"exit code {process.returncode}"} if process.returncode else json.loads(output)
    if "crash" in reply:
        log.warning("%s ended with %s", module, reply["crash"])
        raise Refused(_("It is damaged, or too large or complex. Try a fresh copy or a smaller part of it."))
    if "refused" in reply:
        raise Refused(reply["refused"])
    return reply


def _output(process: subprocess.Popen[bytes], seconds: float) -> bytes | None:
    with suppress(subprocess.TimeoutExpired):
        return process.communicate(timeout=seconds)[0]
    return None


def serve(work: Callable[[Json, bytes], Json]) -> None:
    request = json.loads(sys.stdin.buffer.readline())
    signal.alarm(math.ceil(request["seconds"]) + 1)  # This ends it even if its parent is killed first.
    os.nice(_NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):  # macOS refuses a memory limit.
        resource.setrlimit(resource.RLIMIT_AS, (request["memory"],) * 2)
    words.translate_with(translation("django", _CATALOGUES, [request["language"]], fallback=True).gettext)
    replies, sys.stdout = sys.stdout, sys.stderr  # Some libraries print.
    try:
        reply = work(request["job"], sys.stdin.buffer.read())
    except Refused as error:
        reply = {"refused": str(error)}
    except Exception as error:  # Not its message, which may quote the file.
        place = extract_tb(error.__traceback__)[-1]
        reply = {"crash": f"{type(error).__name__} at {place.filename}:{place.lineno}"}
    replies.write(json.dumps(reply))
    replies.flush()
