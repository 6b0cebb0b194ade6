"""Text from outside, made fit to store and to show."""

import json
import re
from typing import Any, NoReturn

import regex

from skillhub.core.words import gettext as _

MAX_JSON_DEPTH = 32
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# XML has no way to write these.
XML_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
# Controls, format characters, blanks other than the space, and whatever else a font draws as nothing.
INVISIBLE = regex.compile(r"(?V1)([[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[\n\t ]])")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 has no lone surrogates."""
    return UNSTORABLE.sub("\ufffd", text)


def storable_line(text: str) -> str:
    """For a name or a title: one line, with single spaces."""
    return " ".join(storable(text).split())


def with_unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def spelled_out(text: str) -> str:
    """Plain text with each invisible character as its code."""
    return INVISIBLE.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)


def whole_number(text: str | None) -> int | None:
    """None for anything else, or for more digits than a database column holds."""
    return int(text) if text and text.isdecimal() and len(text) < 18 else None


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, ending with a notice if anything was cut."""
    if len(text) <= limit:
        return text
    notice = f"\n[Clipped: the whole result has {len(text):,} characters.]"
    return text[: max(0, limit - len(notice))] + notice


def load_json(text: str | bytes) -> Any:
    """Strict JSON. Raises ValueError with the place and cause."""
    try:
        value = json.loads(text, parse_constant=_refuse_constant)
        _check_depth(value)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError as error:
        raise ValueError(
            _("%(msg)s at line %(lineno)s, column %(colno)s")
            % {"msg": error.msg, "lineno": error.lineno, "colno": error.colno}
        ) from None
    except RecursionError:
        raise ValueError(_("it is nested more than %(limit)s deep") % {"limit": MAX_JSON_DEPTH}) from None
    except UnicodeError:
        raise ValueError(_("it is not valid Unicode")) from None
    return value


def _check_depth(value: Any, depth: int = 0) -> None:
    if depth > MAX_JSON_DEPTH:
        raise RecursionError
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, depth + 1)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(_("%(name)s is not a JSON number") % {"name": name})
