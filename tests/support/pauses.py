"""Waits and deadlines of the code under test, without the real clock: on a busy machine any step may be slow."""

import threading
import time
from types import SimpleNamespace

from skillhub.core import deadline


def pauses_of(module, monkeypatch):
    """Only that module's clock is replaced: the servers in this process go on using the real one."""
    pauses = []
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pauses.append))
    return pauses


def let_pass(loop, seconds):
    """Puts an event loop's clock forward, for good."""
    before = loop.time
    loop.time = lambda: before() + seconds
    loop.call_soon_threadsafe(lambda: None)


def time_is_up_once(has_happened, monkeypatch):
    """The deadline of a guarded request passes at that moment."""

    class Timer(threading.Timer):
        def run(self):
            while not self.finished.wait(0.01):
                if has_happened():
                    self.function(*self.args)

    def monotonic():
        return time.monotonic() + 3600 * bool(has_happened())

    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=monotonic))
    monkeypatch.setattr(deadline, "threading", SimpleNamespace(Timer=Timer))
