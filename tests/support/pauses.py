"""How long the code under test chose to wait, without the wait."""

import time
from types import SimpleNamespace


def pauses_of(module, monkeypatch):
    """Only that module's clock is replaced: the servers in this process go on using the real one."""
    pauses = []
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pauses.append))
    return pauses
