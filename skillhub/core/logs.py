"""The log: a line for each event, with the ids of what it is about. `log_text` decides which words it may hold."""

import json
import logging
import os
import re
import secrets
import select
import sys
import threading
import warnings
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from skillhub.core import log_text, metrics

PROCESS = secrets.token_hex(4)  # Containers all have the same process id.
PATIENCE_SECONDS = 0.1
_STANDARD_ERROR = 2
log = logging.getLogger(__name__)
_subject: ContextVar[dict[str, object]] = ContextVar("subject")


def about(**ids: object) -> dict[str, object]:
    """All later lines of this task or thread carry these, and whatever is added to the result."""
    _subject.set(ids)
    return ids


def subject() -> dict[str, object]:
    return _subject.get({})


def route_name(pattern: str) -> str:
    return "/" + re.sub(r"<\w+:", "<", pattern)


def event(logger: logging.Logger, name: str, level: int = logging.INFO, **fields: object) -> None:
    """The fields are written as they are, so they hold ids, numbers and our own words."""
    logger.log(level, name, extra={"fields": fields})


class Lines(logging.Formatter):
    def __init__(self, *, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message, trace = log_text.message_of(record), log_text.trace_of(record)
        fields = subject() | (getattr(record, "fields", {}) if log_text.is_ours(record) else {})
        if match := getattr(getattr(record, "request", None), "resolver_match", None):  # On Django's own lines.
            fields["route"] = route_name(match.route)
        if record.levelno >= logging.WARNING or not log_text.is_ours(record):
            fields["at"] = f"{record.pathname}:{record.lineno}"
        fields = {name: value for name, value in fields.items() if value is not None}
        if self._as_json:
            head = {"time": time, "level": record.levelname.lower(), "logger": record.name, "message": message}
            return json.dumps({**head, "process": PROCESS, **fields} | ({"trace": trace} if trace else {}), default=str)
        pairs = "".join(f" {name}={json.dumps(value, default=str)}" for name, value in fields.items())
        return f"{time} {record.levelname} {record.name}: {message}{pairs}\n{trace}".rstrip()


class Console(logging.Handler):
    """Standard error. If nobody reads it, or its disk is full, lines are dropped: waiting would stop every chat."""

    _is_stuck = _in_mid_line = False

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            metrics.FAILURES.add("crash")
        line = ("\n" * self._in_mid_line + self.format(record) + "\n").encode(errors="backslashreplace")
        while line and (written := self._write(line[: select.PIPE_BUF])):
            line = line[written:]
            self._in_mid_line = bool(line)
        self._is_stuck = bool(line)
        if line:
            metrics.LOST_LINES.add()

    def _write(self, piece: bytes) -> int:
        try:
            _, has_room, _ = select.select([], [_STANDARD_ERROR], [], 0 if self._is_stuck else PATIENCE_SECONDS)
            return os.write(_STANDARD_ERROR, piece) if has_room else 0
        except OSError:
            return 0


def catch_strays() -> None:
    """Python itself prints these four, each with a text that may quote anything."""

    def uncaught(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            log.error("Nothing caught this error", exc_info=error)

    def warned(_: Warning | str, category: type[Warning], filename: str, lineno: int, *__: Any, **___: Any) -> None:
        log.warning("%s from %s:%s", category.__name__, filename, lineno)

    sys.excepthook = lambda _, error, __: uncaught(error)
    sys.unraisablehook = lambda report: uncaught(report.exc_value)
    threading.excepthook = lambda report: uncaught(report.exc_value)
    warnings.showwarning = warned  # type: ignore[assignment]
