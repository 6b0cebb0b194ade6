"""Runs one command in bubblewrap, and ends every process that it started."""

import json
import os
import platform
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from skillhub.tools.sandbox import layout, limits, syscalls
from skillhub.tools.sandbox.inside import Inside
from skillhub.tools.sandbox.output import FLOODED, Output

NOBODY = 65534
WATCH_SECONDS = 0.05
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session", "--as-pid-1", "--clearenv"),
)
_ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "HOME": "/tmp",
    "USER": "sandbox",
    "LANG": "C.UTF-8",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUNBUFFERED": "1",
    # Otherwise numerical libraries start a thread for each core, which a large server's limit would not allow.
    "OMP_NUM_THREADS": "2",
}
# The first process. It says that the sandbox stands, and waits for the word. When it ends, the kernel kills the rest.
_FIRST = """
ulimit -c 0 -u {processes} -n {open_files} -f {file_blocks} -q 0 && printf '\\0' && read _ || exit
(echo 1000 >/proc/self/oom_score_adj; exec nice "$@" </dev/null)
exit
"""


class NoSandbox(Exception):
    """Nothing was run. The text is what bubblewrap or the system said."""


@dataclass(frozen=True)
class Job:
    command: str
    shell: str = "bash"
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)  # To start with, in the working folder.
    skill: Mapping[str, bytes] = field(default_factory=dict)


@dataclass
class Outcome:
    output: Output = field(default_factory=Output)
    status: int = 0
    stopped: str = ""  # Why, if it did not end by itself.
    files: dict[str, bytes] = field(default_factory=dict)  # New or changed.
    left_out: list[str] = field(default_factory=list)


def run(job: Job, seconds: float) -> Outcome:
    outcome, deadline, next_look = Outcome(), time.monotonic() + seconds, 0.0
    with ExitStack() as stack:
        try:
            process, first, inside = _start(job, stack, seconds)
        except OSError as error:
            raise NoSandbox(error.strerror) from None
        assert process.stdout
        # Bubblewrap itself holds the pipe open, so it ends only when every process has.
        while not outcome.stopped and (data := _read(process.stdout, WATCH_SECONDS)) != b"":
            outcome.output.add(data or b"")
            if outcome.output.flooded:
                outcome.stopped = FLOODED
            elif (now := time.monotonic()) >= next_look:
                outcome.stopped = limits.out_of_time(seconds) if now > deadline else inside.excess()
                next_look = now + WATCH_SECONDS
        if outcome.stopped and process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(first, signal.SIGKILL)
        outcome.status = process.wait()
        outcome.stopped = outcome.stopped or inside.excess()
        if not outcome.stopped:
            _collect(inside, job, outcome)
    return outcome


def _start(job: Job, stack: ExitStack, seconds: float) -> tuple[subprocess.Popen[bytes], int, Inside]:
    passed: list[int] = []

    def descriptor_of(data: bytes) -> str:
        file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(data)
        file.seek(0)
        passed.append(file.fileno())
        return str(file.fileno())

    options = [*_ISOLATION, *layout.system(), "--seccomp", descriptor_of(syscalls.program(platform.machine()))]
    for path, data in {"/command": job.command.encode(), **job.files}.items():
        options += ["--perms", "0644", "--file", descriptor_of(data), str(Path(layout.WORK, path))]
    if job.skill:
        options += ["--ro-bind", _staged(job.skill, stack), layout.SKILL]
    for name, value in {**_ENVIRONMENT, **job.environment}.items():
        options += ["--setenv", name, value]
    options += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", layout.WORK, "--info-fd", descriptor_of(b"")]
    info = passed[-1]
    first = _FIRST.format(
        processes=limits.PROCESSES, open_files=limits.OPEN_FILES, file_blocks=limits.DISK_BYTES // 1024
    )
    # From a file, because anyone on this machine can read a command line.
    hidden = descriptor_of(b"".join(os.fsencode(option) + b"\0" for option in options))
    process = subprocess.Popen(
        [shutil.which("bwrap") or "bwrap", "--args", hidden, "bash", "-c", first, "sandbox", job.shell, "/command"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        bufsize=0,
        pass_fds=passed,
        env={},
        cwd="/",
        **unprivileged(),
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdin
    assert process.stdout
    said = b""
    while not said.endswith(b"\0"):
        if not (more := _read(process.stdout, seconds)):
            raise NoSandbox(said.decode(errors="replace").strip() or "it did not answer")
        said += more
    pid = json.loads(os.pread(info, 4096, 0))["child-pid"]
    inside = Inside(pid, stack)
    process.stdin.write(b"\n")
    return process, pid, inside


def unprivileged() -> dict[str, Any]:
    """The kernel holds root to no limit on processes, and lets it read root's files even with no capabilities."""
    return {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


def _staged(files: Mapping[str, bytes], stack: ExitStack) -> str:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="skillhub-skill-")))
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
        (folder / path).chmod(0o500)
    if unprivileged():
        for each in [*folder.rglob("*"), folder]:
            os.chown(each, NOBODY, NOBODY)
    return str(folder)


def _read(pipe: IO[bytes], seconds: float) -> bytes | None:
    """Empty at the end, and None if nothing came in time."""
    waiting = select.poll()
    waiting.register(pipe, select.POLLIN)
    return pipe.read(65536) if waiting.poll(seconds * 1000) else None


def _collect(inside: Inside, job: Job, outcome: Outcome) -> None:
    for path, data in inside.left_files(outcome.left_out):
        if job.files.get(path) == data:
            continue
        if len(outcome.files) < limits.FILES:
            outcome.files[path] = data
        else:
            outcome.left_out.append(f"{path} (more than {limits.FILES} files)")
