import subprocess
from functools import cache

import pytest

from skillhub.tools.sandbox.jail import unprivileged
from tests.support.processes import program


@cache
def _refusal():
    """Asked of bubblewrap itself, so that a fault in Skillhub's own sandbox fails tests and does not skip them."""
    command = [program("bwrap"), "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    tried = subprocess.run(command, capture_output=True, text=True, cwd="/", **unprivileged())
    return tried.stderr if tried.returncode else ""


def need_bubblewrap():
    if refusal := _refusal():
        pytest.skip(f"This machine refuses namespaces: {refusal}")
