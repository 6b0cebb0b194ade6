"""What is counted. A count only touches memory; `monitoring.heartbeat` adds it to the totals that all processes share.

A label's values are our own words, or the names that an administrator gave to models.
"""

import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

Series = tuple[str, ...]  # A metric's name, then its labels' values. A histogram's ends with a bucket's bound or SUM.
SUM = "sum"
_lock = threading.RLock()  # The collector can run a finaliser that logs, and so counts, in the middle of a count.
_unsaved: defaultdict[Series, float] = defaultdict(float)


@dataclass(frozen=True)
class Counter:
    name: str
    help: str
    labels: tuple[str, ...] = ()

    def add(self, *labels: str, amount: float = 1) -> None:
        with _lock:
            _unsaved[self.name, *labels] += amount


@dataclass(frozen=True)
class Histogram:
    name: str
    help: str
    labels: tuple[str, ...] = ()
    bounds: tuple[float, ...] = (0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, float("inf"))

    def add(self, *labels: str, seconds: float) -> None:
        bound = self.bounds[bisect_left(self.bounds, seconds)]
        with _lock:
            _unsaved[self.name, *labels, str(bound)] += 1
            _unsaved[self.name, *labels, SUM] += max(seconds, 0)  # Two machines' clocks can differ.


@contextmanager
def saving() -> Iterator[dict[Series, float]]:
    """Hands over what was counted since the last time. If the block fails, that is kept for the next."""
    with _lock:
        counts = dict(_unsaved)
        _unsaved.clear()
    try:
        yield counts
    except Exception:
        with _lock:
            for series, amount in counts.items():
                _unsaved[series] += amount
        raise


COUNTERS = (
    TURNS := Counter("turns", "Turns that ended.", ("outcome",)),
    CALLS := Counter("calls", "Tool calls that ended, by built-in tool or kind of tool.", ("tool", "state")),
    MODEL_CALLS := Counter("model_calls", "Requests for a model's reply.", ("model", "purpose", "outcome")),
    TOKENS := Counter("tokens", "Tokens that models read and wrote.", ("model", "direction", "source")),
    REQUESTS := Counter("http_requests", "Requests and sockets that ended.", ("method", "route", "status")),
    FAILURES := Counter("failures", "What went wrong, as the status page lists it.", ("cause",)),
    LOST_LINES := Counter("lost_log_lines", "Lines dropped because standard error could not be written."),
)
HISTOGRAMS = (
    FIRST_TOKEN := Histogram("first_token_seconds", "From a saved message to the first text of its first reply."),
    MODEL_WAIT := Histogram("model_first_token_seconds", "From asking a model to its first token.", ("model",)),
    CALL_TIME := Histogram("call_seconds", "How long tool calls ran.", ("tool",)),
    REQUEST_TIME := Histogram("http_request_seconds", "From a request to the start of its response.", ("route",)),
)
