"""Characters that a model reads and a person reviewing the file does not see."""

import unicodedata
from collections.abc import Iterator
from itertools import islice

import regex

from skillhub.core.text import INVISIBLE
from skillhub.core.words import gettext as _

from ..problems import Problem
from ..source import Source
from .frontmatter import Frontmatter
from .yamltext import Value

_MOST_LINES = 5
_PLAIN = bytes(range(0x20, 0x7F)) + b"\t\r\n"
_JOINING_SCRIPTS = (
    "Arabic Syriac Nko Mongolian Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala "
    "Tibetan Myanmar Khmer"
)
_UNSPACED_SCRIPTS = "Thai Lao Khmer Myanmar"
_FLAGS = ("gbeng", "gbsct", "gbwls")  # Any other run of tag characters is text that nobody can see.


def _letters(scripts: str) -> str:
    return "[[" + "".join(rf"\p{{scx={script}}}" for script in scripts.split()) + r"]&&[\p{L}\p{M}]]"


def _tags(text: str) -> str:
    return "".join(chr(0xE0000 + ord(char)) for char in text + "\x7f")


# Each matches one mark in the place where it belongs, so that a run of them is still reported.
_ORDINARY = regex.compile(
    "|".join(
        [
            r"[\r\xa0\u2007\u202f\u3000]",
            r"(?<=[\p{Emoji}\p{Extended_Pictographic}\p{So}\p{Sm}])(?<![#*0-9])[\ufe0e\ufe0f]",
            r"(?<=[#*0-9])\ufe0f(?=\u20e3)",
            r"(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})",
            rf"(?<=\U0001f3f4)(?:{'|'.join(map(_tags, _FLAGS))})",
            rf"(?<={_letters(_JOINING_SCRIPTS)})[\u200c\u200d]",
            rf"(?<={_letters(_UNSPACED_SCRIPTS)})\u200b",
            r"(?<=\p{Han})[\ufe00-\ufe02\U000e0100-\U000e011f]",
            r"(?<=[\u1820-\u18aa])[\u180b-\u180f]",
        ]
    ),
    regex.V1,
)


def hidden_characters(source: Source, frontmatter: Frontmatter | None) -> list[Problem]:
    found = dict(islice(_on_lines(source), _MOST_LINES + 1))
    for entry in frontmatter.known.values() if frontmatter else ():
        # An escape such as \u202e is plain in the file, and hidden wherever its value is shown.
        if not any(row + 1 in found for row in entry.rows) and (hidden := hidden_in(_all_text(entry.value))):
            found[entry.line] = hidden
    lines = sorted(found)
    problems = [Problem(line, _message(found[line])) for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        problems.append(
            Problem(lines[_MOST_LINES], _("There are more hidden characters from here on. Remove them too."))
        )
    return problems


def _on_lines(source: Source) -> Iterator[tuple[int, list[str]]]:
    if _may_hide(source.text[len(source.bom) :]):
        for number, line in enumerate(source.lines, 1):
            if not (line.isascii() and line.isprintable()) and (hidden := hidden_in(line)):
                yield number, hidden


def _may_hide(text: str) -> bool:
    # Dropping the ASCII first makes the search several times faster on a usual file.
    return INVISIBLE.search(text.encode().translate(None, _PLAIN).decode()) is not None


def hidden_in(text: str) -> list[str]:
    return INVISIBLE.findall(_ORDINARY.sub("", text)) if _may_hide(text) else []


def _all_text(value: Value) -> str:
    if isinstance(value, str):
        return value
    return "\n".join(map(_all_text, value.values() if isinstance(value, dict) else value))


def _message(hidden: list[str]) -> str:
    first = f"U+{ord(hidden[0]):04X} {unicodedata.name(hidden[0], '').lower()}".strip()
    if len(hidden) == 1:
        return _("A hidden character (%(first)s) can make this read differently to a model and to you. Remove it.") % {
            "first": first
        }
    return _(
        "%(count)s hidden characters (the first is %(first)s) can make this read differently to a model "
        "and to you. Remove them."
    ) % {"count": f"{len(hidden):,}", "first": first}
