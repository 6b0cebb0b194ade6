"""Times each command once, as a process of its own. Their queries are not counted."""

import os
import subprocess
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from django.conf import settings

from bench.everything.figures import Figure, Figures
from bench.everything.inputs import SKILL
from bench.instance import COMMAND

USER = "ada@example.com"
# `rotatekey` signs everyone out, so it is last.
ORDER = [
    "--help",
    "adduser",
    "token",
    "resetlink",
    "check",
    "route",
    "eval",
    "import",
    "export",
    "backup",
    "restore",
    "serve",
    "worker",
    "rotatekey",
]


def time_commands(empty_instance: Callable[[], dict[str, str]], wanted: Callable[[str], object]) -> Figures:
    folder = Path(empty_instance()["SKILLHUB_DATA_DIR"])
    skills, backup = str(settings.BUILT_IN_SKILLS_DIR), str(folder / "backup")
    (one := folder / "timed.md").write_text(SKILL.replace("timed", "imported"))  # The draft has the first name.
    arguments = {
        "adduser": [f"{uuid.uuid4().hex}@example.com"],
        "token": [USER],
        "resetlink": [USER],
        "check": [skills],
        "route": [skills],
        "eval": [str(one), "--triggers-only"],
        "import": [str(one), "--user", USER],
        "export": [str(folder / "export"), "--user", USER],
        "backup": [backup],
        "restore": [backup],
        "serve": ["--port", "0"],
    }
    return {
        f"skillhub {name}": _run([name, *arguments.get(name, [])], empty_instance() if name == "restore" else {})
        for name in ORDER
        if wanted(f"skillhub {name}") and (name != "worker" or not settings.EMBEDDED_WORKER)
    }


def _run(arguments: list[str], environment: dict[str, str]) -> Figure:
    """A server is timed until it says that it runs."""
    began, is_server = time.perf_counter(), arguments[0] in ("serve", "worker")
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    assert process.stdout
    with process.stdout:
        said = process.stdout.readline() if is_server else process.stdout.read()
        if is_server:
            process.kill()
        _, status, used = os.wait4(process.pid, 0)
    process.returncode = status
    failed = not said if is_server else status
    return Figure(
        (time.perf_counter() - began) * 1000, (used.ru_utime + used.ru_stime) * 1000, 0, "failed" * bool(failed)
    )
