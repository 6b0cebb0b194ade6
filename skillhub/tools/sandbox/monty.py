"""Runs Python in Monty, an interpreter that has no way to reach files, the network or other programs."""

import ast
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from skillhub.core.text import with_unix_lines
from skillhub.tools.base import ToolError
from skillhub.tools.sandbox import limits
from skillhub.tools.sandbox.output import FLOODED, Output

if TYPE_CHECKING:
    from pydantic_monty import Frame, ResourceLimits

_SHOWN_FRAMES = 5


def run(code: str, *, seconds: float, time_zone: str) -> str:
    import pydantic_monty as monty

    code, output = with_unix_lines(code), Output()
    bounds: ResourceLimits = {
        "max_feed_duration_secs": seconds,
        "max_memory": limits.PYTHON_MEMORY_BYTES,
        "max_recursion_depth": limits.PYTHON_RECURSION,
    }
    try:
        # A process of its own takes about 5 ms to start, so none is kept. Sleeps are not on Monty's clock.
        with (
            monty.Monty(min_processes=0, max_processes=1, request_timeout=seconds + 1) as pool,
            pool.checkout(limits=bounds, os_policy={"timezone": time_zone, "sleep": "zero"}) as session,
        ):
            worker = session.worker_pid
            assert worker

            def printed(stream: str, text: str) -> None:
                if not output.flooded:
                    output.add(text.encode())
                    if output.flooded:  # An exception from here would be held back until the code ends.
                        os.kill(worker, signal.SIGKILL)

            with _killed_with_us(worker):
                session.feed_run(_printing_its_value(code), print_callback=printed)
    except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
        cause = _described(error.display("type-msg"), error.traceback(), code, seconds)
    except monty.MontyCrashedError as error:
        cause = limits.out_of_time(seconds) if error.timed_out else "The interpreter crashed, or ran out of memory."
    else:
        cause = ""
    if cause or output.flooded:
        raise ToolError(output.failure(FLOODED if output.flooded else cause))
    return output.text or "The code ran and printed nothing. Use print() to see a value."


@contextmanager
def _killed_with_us(pid: int) -> Iterator[None]:
    """A busy worker does not notice that Skillhub is gone. This watcher does, because its input closes."""
    command = ["/bin/sh", "-c", f"read _ || kill -9 {pid}"]
    watcher = subprocess.Popen(command, stdin=subprocess.PIPE, env={}, start_new_session=True)
    try:
        yield
    finally:
        watcher.communicate(b"\n")


def _printing_its_value(code: str) -> str:
    """A last expression is printed inside the sandbox. Handed over, a huge value would use the server's memory."""
    try:
        statements = ast.parse(code).body
    except (SyntaxError, ValueError, MemoryError, RecursionError):  # Monty names the fault, or knows newer syntax.
        return f"{code}\nNone"
    if not (statements and isinstance(last := statements[-1], ast.Expr)):
        return code
    lines = code.encode().split(b"\n")
    line = lines[last.lineno - 1]
    lines[last.lineno - 1] = line[: last.col_offset] + b"_ = " + line[last.col_offset :]
    return b"\n".join([*lines, b"if _ is not None: print(repr(_))"]).decode()


def _described(message: str, frames: "list[Frame]", code: str, seconds: float) -> str:
    if message.startswith("TimeoutError: feed time limit"):
        message = limits.out_of_time(seconds)
    elif message.startswith("MemoryError: memory limit"):
        message = f"It was stopped at the memory limit of {limits.PYTHON_MEMORY_BYTES // limits.MIB} MiB."
    lines = code.rstrip().split("\n")
    numbers = dict.fromkeys(min(frame.line, len(lines)) for frame in reversed(frames))
    places = [f"  line {number}: {lines[number - 1].strip()[:200]}" for number in list(numbers)[:_SHOWN_FRAMES]]
    return "\n".join([message[:2000], *places])
