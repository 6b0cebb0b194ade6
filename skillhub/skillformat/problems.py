"""What is wrong with a skill file, in words for its author."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from skillhub.core.text import spelled_out
from skillhub.core.words import gettext as _

MOST_SHOWN = 20


@dataclass(frozen=True)
class Problem:
    line: int | None
    message: str

    def __str__(self) -> str:
        return (
            self.message
            if self.line is None
            else _("Line %(line)s: %(message)s") % {"line": self.line, "message": self.message}
        )


class SkillFileError(ValueError):
    """The text cannot be used as a skill."""

    def __init__(self, message: str, line: int | None = None) -> None:
        self.problem = Problem(line, message)
        super().__init__(str(self.problem))


def in_file(path: str, problem: Problem) -> Problem:
    """A problem in a file other than SKILL.md, which is the one that `line` always refers to."""
    place = path if problem.line is None else _("%(path)s, line %(line)s") % {"path": path, "line": problem.line}
    return Problem(None, f"{place}: {problem.message}")


def in_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(sorted(problems, key=lambda problem: problem.line or 0))


def listed(words: Sequence[str]) -> str:
    names = ", ".join(map(quoted, words[:5]))
    return (
        _("%(names)s and %(count)s more") % {"names": names, "count": f"{len(words) - 5:,}"}
        if len(words) > 5
        else names
    )


def quoted(text: str) -> str:
    """The author's own words, short enough to stand in a message."""
    shown = spelled_out(text[:60].replace("\n", " "))
    return f'"{shown}"' if len(text) <= 60 else f'"{shown}…"'


def abridge(problems: list[Problem]) -> list[Problem]:
    if len(problems) <= MOST_SHOWN:
        return problems
    more = _("There are %(count)s more problems from here on. Fix those above to see them.") % {
        "count": f"{len(problems) - MOST_SHOWN:,}"
    }
    return [*problems[:MOST_SHOWN], Problem(problems[MOST_SHOWN].line, more)]
