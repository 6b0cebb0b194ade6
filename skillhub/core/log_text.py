"""Which words may reach the log.

Errors and libraries quote what they were working on: a row, a header, an address, a message. No pattern can find all
of that, so the rule is the other way round. Their text is kept only if it stands, letter for letter, in the program.
"""

import inspect
import logging
import os
import ssl
from collections.abc import Iterable, Mapping
from traceback import format_tb, walk_stack, walk_tb
from types import FrameType

WITHHELD = "…"
MAX_ERRORS = 20


def is_ours(record: logging.LogRecord) -> bool:
    return record.name.startswith("skillhub.")


def message_of(record: logging.LogRecord) -> str:
    if record.name == "django.request":  # Its own text is the raw path.
        return "A request failed"
    text, ours = record.msg, is_ours(record)
    if not isinstance(text, str) or not (ours or _is_written_in(text, walk_stack(inspect.currentframe()))):
        return str(_shown(text, ours=False))
    values = record.args
    try:
        if isinstance(values, Mapping):
            return text % {name: _shown(value, ours=ours) for name, value in values.items()}
        return text % tuple(_shown(value, ours=ours) for value in values) if values else text
    except (TypeError, ValueError, KeyError):
        return text


def _shown(value: object, *, ours: bool) -> object:
    if isinstance(value, BaseException):
        return described(value)
    return value if ours or value is None or type(value) in (int, float, bool) else WITHHELD


def _is_written_in(text: str, frames: Iterable[tuple[FrameType, int]]) -> bool:
    """As a literal in one of these functions, or a constant of its module."""
    for frame, _ in frames:
        constants = (value for name, value in list(frame.f_globals.items()) if name.isupper())
        if any(each is text for each in (*frame.f_code.co_consts, *constants)):
            return True
    return False


def described(error: BaseException) -> str:
    """Its class, with the code that the system or the database gave it."""
    kind, text = type(error), next(iter(error.args), None)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    if isinstance(error, ssl.SSLError):
        code = getattr(error, "reason", None)
    elif isinstance(error, OSError) and isinstance(error.errno, int) and error.errno > 0:
        code = os.strerror(error.errno)
    elif isinstance(text, str) and _is_written_in(text, list(walk_tb(error.__traceback__))[-1:]):
        code = text
    else:
        coded = error.__cause__ or error  # Django wraps the driver's error in one of its own.
        code = getattr(coded, "sqlite_errorname", None) or getattr(coded, "sqlstate", None)
    return f"{name}: {code}" if code else name


def trace_of(record: logging.LogRecord) -> str:
    """As Python prints it, with causes and the members of a group."""
    waiting, seen, parts = [record.exc_info[1] if record.exc_info else None], set[int](), []
    while waiting and len(seen) < MAX_ERRORS:
        if (error := waiting.pop()) is None or id(error) in seen:
            continue
        seen.add(id(error))
        parts.append(f"Traceback (most recent call last):\n{''.join(format_tb(error.__traceback__))}{described(error)}")
        waiting += error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        waiting.append(error.__cause__ or (None if error.__suppress_context__ else error.__context__))
    return "\n\nThat led to:\n\n".join(reversed(parts))
