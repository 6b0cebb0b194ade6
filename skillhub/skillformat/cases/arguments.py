"""The arguments that a case expects: whether a call has them, and how they are typed in a form."""

import json
import re
import unicodedata
from typing import Any

from skillhub.core.text import load_json
from skillhub.core.words import gettext as _

from ..problems import quoted
from .patterns import matches
from .shapes import CONTAINS, MATCHES, Json, operator_in

_WORDS = {"contains": CONTAINS, "matches": MATCHES}
_NAME = r'[^\s=:"]+'
_LINE = re.compile(rf'({_NAME}|"(?:[^"\\]|\\.)*")(?:\s*[=:]|\s+(contains|matches)\s)(.*)', re.DOTALL)


def folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fits(wanted: Json, given: Json) -> bool:
    """Other arguments may be there too. Raises TimeoutError."""
    return all(name in given and _is_like(value, given[name]) for name, value in wanted.items())


def _is_like(wanted: Any, given: Any) -> bool:
    text = given if isinstance(given, str) else _json(given)
    if found := operator_in(wanted):
        return matches(found[1], text) if found[0] == MATCHES else folded(found[1]) in folded(text)
    if isinstance(wanted, str) or isinstance(given, str):  # A form cannot tell 5 from "5".
        return folded(wanted if isinstance(wanted, str) else _json(wanted)) == folded(text)
    return bool(wanted == given) and isinstance(wanted, bool) == isinstance(given, bool)


def as_lines(arguments: Json) -> str:
    lines = []
    for name, value in arguments.items():
        operator, value = operator_in(value) or ("=", value)
        # After "contains" and "matches" stands text, so 12 needs no quotation marks there.
        is_plain = isinstance(value, str) and value.isprintable() and value == _read(value.strip(), operator == "=")
        is_plain = is_plain and value != ""
        shown = name if re.fullmatch(_NAME, name) else _json(name)
        lines.append(f"{shown} {operator.removeprefix('$')} {value if is_plain else _json(value)}")
    return "\n".join(lines)


def from_lines(text: str) -> Json:
    """Raises ValueError."""
    arguments = {}
    for line in filter(None, map(str.strip, text.split("\n"))):
        if not (found := _LINE.fullmatch(line)):
            raise ValueError(_("%(line)s is not of the form name = value") % {"line": quoted(line)})
        name, value = _read(found[1], any_json=False), _read(found[3].strip(), any_json=not found[2])
        if name in arguments:
            raise ValueError(_("%(name)s is there twice") % {"name": quoted(name)})
        arguments[name] = {_WORDS[found[2]]: value} if found[2] else value
    return arguments


def _read(text: str, any_json: bool) -> Any:
    try:
        return load_json(text) if any_json or text.startswith('"') else text
    except ValueError:
        return text


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def bare(message: str) -> str:
    """The same for two spellings of one message."""
    return folded(message).strip(".?!。 ")
