"""New frontmatter, written so that strict YAML readers agree with ours."""

import re
from collections.abc import Iterable

from ..values import Values, lines_of

_NEEDS_QUOTES = re.compile(r": | #|---|[: ]$")
_YAML_WORDS = {"true", "false", "yes", "no", "on", "off", "y", "n", "null"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
# The Agent Skills validator ends the frontmatter at any "---", even inside quotes.
_FIRST_OF_THREE_DASHES = re.compile("-(?=--)")


def compose(*, name: str, description: str, instructions: str, tools: Iterable[str]) -> str:
    """A new skill file. Line ends, blank space around a value and repeated tools are tidied, as parse() does."""
    return "\n".join(file_lines(Values.tidy(name, description, instructions, tools))) + "\n"


def file_lines(values: Values, other_fields: Iterable[str] = ()) -> list[str]:
    lines = ["---", f"name: {scalar(values.name)}", f"description: {scalar(values.description)}"]
    if values.tools:
        lines += ["allowed-tools:", *(f"  - {scalar(tool)}" for tool in values.tools)]
    lines += [*other_fields, "---"]
    return [*lines, "", *lines_of(values.instructions)] if values.instructions else lines


def scalar(text: str) -> str:
    """Text as one line of YAML, in quotes only if it needs them."""
    if text[:1].isalpha() and text.isprintable() and not _NEEDS_QUOTES.search(text) and text.lower() not in _YAML_WORDS:
        return text
    return in_quotes(text)


def in_quotes(text: str) -> str:
    escaped = "".join(_ESCAPES.get(char) or (char if char.isprintable() else _escape(char)) for char in text)
    return '"' + _FIRST_OF_THREE_DASHES.sub(r"\\x2d", escaped) + '"'


def _escape(char: str) -> str:
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"
