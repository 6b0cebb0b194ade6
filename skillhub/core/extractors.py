"""The child processes that run `extraction`. Parsers of hostile files spin or crash, and only a process can be stopped.

Starting one and importing a parser takes several times as long as reading a page, so they are kept for a short while.
"""

import json
import subprocess
import sys
import threading
from multiprocessing import Pipe
from pathlib import Path

MAX_IDLE, IDLE_SECONDS = 4, 60.0
# After a larger document, a child would sit on the memory that it needed.
MAX_BYTES_BEFORE_REUSE = 2 * 2**20
_PACKAGE_PARENT = Path(__file__).resolve().parents[2]


class _Child:
    def __init__(self) -> None:
        self.connection, far_end = Pipe()
        with far_end:
            self.process = subprocess.Popen(
                # -P keeps the working directory off the import path.
                [sys.executable, "-P", "-m", "skillhub.core.extraction"],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=_PACKAGE_PARENT,
                env={"PYTHONPATH": str(_PACKAGE_PARENT), "PYTHONUTF8": "1"},
            )

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.connection.close()


_idle: dict[_Child, threading.Timer] = {}
_lock = threading.Lock()


def run(job: dict[str, object], document: bytes, seconds: float) -> dict[str, str]:
    """Raises TimeoutError, or ChildProcessError if the document crashed the parser."""
    child, reusable = _take(), False
    try:
        child.connection.send_bytes(json.dumps(job | {"seconds": seconds}).encode())
        child.connection.send_bytes(document)
        if child.connection.poll(seconds):
            result: dict[str, str] = json.loads(child.connection.recv_bytes())
            reusable = len(document) <= MAX_BYTES_BEFORE_REUSE
            return result
    except (EOFError, OSError, ValueError):
        raise ChildProcessError from None
    finally:
        if not (reusable and _keep(child)):
            child.stop()
    raise TimeoutError


def _take() -> _Child:
    with _lock:
        while _idle:
            child, timer = _idle.popitem()
            timer.cancel()
            if child.process.poll() is None:
                return child
            child.stop()
    return _Child()


def _keep(child: _Child) -> bool:
    with _lock:
        if len(_idle) >= MAX_IDLE:
            return False
        timer = _idle[child] = threading.Timer(IDLE_SECONDS, _retire, [child])
        timer.daemon = True
        timer.start()
        return True


def _retire(child: _Child) -> None:
    with _lock:
        if _idle.pop(child, None):
            child.stop()
