"""How a value is spelled in a path, a query, a form or a header: the parameter styles of OpenAPI."""

import json
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from skillhub.tools.layout import Slot

Escape = Callable[[str], str]
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def escaped(text: str) -> str:
    return quote(text, safe="")


def as_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)  # JSON Schema takes 7.0 for a whole number, and services do not.
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def piece(slot: Slot, value: Any, escape: Escape) -> str:
    """The value as one run of text. Only the style's own punctuation is left unescaped."""
    if slot.style == "json":
        return escape(json.dumps(value, separators=(",", ":")))
    name = escape(slot.name)
    start = {"label": ".", "matrix": f";{name}="}.get(slot.style, "")
    if not (slot.style and isinstance(value, list | dict)):
        return start + escape(as_text(value))
    between = escape(_DELIMITERS[slot.style]) if slot.style in _DELIMITERS else ","
    if isinstance(value, list):
        return start + ((slot.explode and start) or between).join(escape(as_text(item)) for item in value)
    entries = [(escape(key), escape(as_text(item))) for key, item in value.items() if item is not None]
    if slot.explode:
        return start[:1] + (start[:1] or between).join(map("=".join, entries))
    return start + between.join(map(between.join, entries))


def pairs(slot: Slot, value: Any, escape: Escape) -> Iterator[tuple[str, str]]:
    """Names as they are, and values escaped."""
    if value is None:
        return
    if slot.style == "deepObject":
        yield from ((name, escape(text)) for name, text in _bracketed(slot.name, value))
    elif isinstance(value, list) and slot.style != "json" and (slot.explode or not slot.style):
        yield from ((slot.name, escape(as_text(item))) for item in value if item is not None)
    elif isinstance(value, dict) and slot.style != "json" and slot.explode:
        yield from ((key, escape(as_text(item))) for key, item in value.items() if item is not None)
    else:
        yield slot.name, piece(slot, value, escape)


def _bracketed(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """OpenAPI defines one level. Deeper ones follow the habit of Rails, PHP and Stripe: items[0][price]."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item)
    elif value is not None:
        yield name, as_text(value)
