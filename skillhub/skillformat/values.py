"""The four values that a form edits, in the one shape that both reading and writing give them."""

from collections.abc import Iterable
from typing import NamedTuple

from skillhub.core.text import with_unix_lines

from .skill import SkillFile


class Values(NamedTuple):
    name: str
    description: str
    instructions: str
    tools: tuple[str, ...]

    @classmethod
    def tidy(cls, name: str, description: str, instructions: str, tools: Iterable[str]) -> "Values":
        return cls(one_line(name), tidy_text(description), tidy_markdown(instructions), distinct(tools))

    @classmethod
    def of(cls, skill: SkillFile) -> "Values":
        return cls(skill.name, skill.description, skill.instructions, skill.tools)


def tidy_text(text: str) -> str:
    return with_unix_lines(text).strip()


def one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def tidy_markdown(text: str) -> str:
    """Drop blank lines at either end. The first line keeps its indentation, which has meaning in Markdown."""
    text = with_unix_lines(text).rstrip()
    first_word = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first_word) + 1 :]


def distinct(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidy_text, items))))


def lines_of(text: str) -> list[str]:
    return text.split("\n") if text else []
