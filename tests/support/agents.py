"""Other agents' own programs, with a home folder of their own and their telemetry off."""

import hashlib
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from skillhub.core.datafolder import locked
from tests.support.processes import program, unavailable

PINS = Path(__file__).parent / "skills_client"
CACHE = Path(__file__).parents[2] / ".cache"
OLDEST_NODE = (22, 20)
QUIET = dict.fromkeys(
    (
        "DO_NOT_TRACK",
        "DISABLE_TELEMETRY",
        "DISABLE_AUTOUPDATER",
        "DISABLE_ERROR_REPORTING",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "NO_COLOR",
    ),
    "1",
)


@cache
def _modules():
    npm, pins = program("npm"), (PINS / "package.json").read_bytes()
    folder = CACHE / f"clients-{hashlib.sha256(pins).hexdigest()[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder, "install"):
        if not (folder / "installed").exists():
            (folder / "package.json").write_bytes(pins)
            quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
            installed = subprocess.run([npm, "install", *quietly], cwd=folder, capture_output=True, text=True)
            if installed.returncode:
                unavailable(f"npm could not install the clients: {installed.stderr}")
            (folder / "installed").touch()
    return folder / "node_modules"


def _node():
    for node in filter(None, map(shutil.which, ("node", CACHE / "node/bin/node"))):
        version = subprocess.run([node, "-p", "process.versions.node"], capture_output=True, text=True).stdout
        if tuple(map(int, version.split("."))) >= OLDEST_NODE:
            return node
    return unavailable("The skills client needs Node 22.20 or later, on the path or in .cache/node")


def _run(command, home, **environment):
    environment |= QUIET | {"HOME": str(home), "PATH": os.defpath}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=home, env=environment, text=True, timeout=300, **pipes)


def skills(home, *arguments):
    guard = f"--import={(PINS / 'loopback.mjs').as_uri()}"
    return _run([_node(), _modules() / "skills/bin/cli.mjs", *arguments], home, NODE_OPTIONS=guard)


def claude(home, *arguments):
    builds = sorted(_modules().glob("@anthropic-ai/claude-code-*/claude"))
    return _run([builds[0] if builds else unavailable("Claude Code has no build for this machine"), *arguments], home)
