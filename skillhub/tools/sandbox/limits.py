"""What one run of code may use."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from skillhub.tools.base import ToolContext, ToolError

MIB = 2**20
CODE_CHARACTERS = 50_000
RUNS_AT_ONCE = 6  # For each user, in each worker.
OUTPUT_BYTES = MIB

PYTHON_MEMORY_BYTES = 256 * MIB
PYTHON_RECURSION = 1000

MEMORY_BYTES = 512 * MIB  # All of a command's processes together.
PROCESSES = 64  # Threads count.
OPEN_FILES = 256
DISK_BYTES = 64 * MIB  # In each folder that can be written.
DISK_ENTRIES = 10_000
FILES = 20  # Going in, and again coming out.
FILE_BYTES = 50 * MIB  # Of those together.

_places: dict[int, threading.Semaphore] = {}


@contextmanager
def a_place(context: ToolContext) -> Iterator[float]:
    """Waits until this user may run one more, and gives the seconds that are left for it."""
    deadline = time.monotonic() + context.seconds
    places = _places.setdefault(context.user.pk, threading.Semaphore(RUNS_AT_ONCE))
    if not places.acquire(timeout=context.seconds / 2):
        raise ToolError(f"It was not run, because {RUNS_AT_ONCE} other pieces of your code are running. Try again.")
    try:
        yield deadline - time.monotonic()
    finally:
        places.release()


def out_of_time(seconds: float) -> str:
    return f"It was stopped at the time limit of {round(seconds, 1):g} s."
