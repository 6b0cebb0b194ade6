"""What is wrong with a skill file, in words for its author."""

from dataclasses import dataclass

MOST_SHOWN = 20


@dataclass(frozen=True)
class Problem:
    line: int | None
    message: str

    def __str__(self) -> str:
        return self.message if self.line is None else f"Line {self.line}: {self.message}"


class SkillFileError(ValueError):
    """The text cannot be used as a skill."""

    def __init__(self, message: str, line: int | None = None) -> None:
        self.problem = Problem(line, message)
        super().__init__(str(self.problem))


def quoted(text: str) -> str:
    """The author's own words, short enough to stand in a message."""
    return f'"{text}"' if len(text) <= 60 else f'"{text[:60]}…"'


def abridge(problems: list[Problem]) -> list[Problem]:
    if len(problems) <= MOST_SHOWN:
        return problems
    more = f"There are {len(problems) - MOST_SHOWN:,} more problems from here on. Fix those above to see them."
    return [*problems[:MOST_SHOWN], Problem(problems[MOST_SHOWN].line, more)]
