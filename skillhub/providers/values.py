"""JSON from servers that may send any shape, and strings that PostgreSQL can store."""

import json
import math
import re
from typing import Any

import orjson

from skillhub.core.text import UNSTORABLE

from .messages import Json

MAX_DEPTH = 100
# Escaped backslashes and whole pairs are matched only so that the scan steps over them.
_ESCAPES = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\u0000|\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)


def parse(data: bytes) -> Any:
    """The JSON value, or None if there is none."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        # orjson refuses bad UTF-8 and half a surrogate pair, which appear when a token ends inside a character.
        try:
            return json.loads(data.decode("utf-8-sig", "replace"), strict=False)
        except (ValueError, RecursionError):
            return None


def encode(body: Json) -> bytes:
    try:
        return orjson.dumps(body)
    except orjson.JSONEncodeError:  # A lone surrogate, or an integer past 64 bits.
        return json.dumps(clean(body)).encode()


def is_json_object(text: str) -> bool:
    try:
        return isinstance(orjson.loads(text), dict)
    except orjson.JSONDecodeError:
        return False


def as_dict(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_count(value: object) -> int | None:
    return value if type(value) is int and value > 0 else None


def clean_text(text: str) -> str:
    """Join surrogate pairs, and put U+FFFD for NUL and for any surrogate left over."""
    if not UNSTORABLE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def clean_json_text(text: str) -> str:
    """Like `clean_text`, and the strings that come of parsing the text are clean too."""
    return _ESCAPES.sub(lambda match: r"\ufffd" if match[1] else match[0], clean_text(text))


def clean(value: Any, depth: int = MAX_DEPTH) -> Any:
    """A copy of a JSON value that a jsonb column accepts."""
    if isinstance(value, str):
        return clean_text(value)
    if depth == 0 or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, dict):
        return {clean(key): clean(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [clean(item, depth - 1) for item in value]
    return value
