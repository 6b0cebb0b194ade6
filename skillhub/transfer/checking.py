"""`skillhub check`. No database and no settings."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillhub.skillformat import Failure, Found, FoundTool, Problem
from skillhub.tools.built_in import BUILT_IN
from skillhub.transfer import disk
from skillhub.transfer.findings import ComingTool, warnings_of
from skillhub.transfer.terminal import located


class Checked(NamedTuple):
    path: str
    found: Found | None
    warnings: list[Problem]
    errors: list[Problem]

    def as_lines(self) -> list[str]:
        levels = (("error", self.errors), ("warning", self.warnings))
        return [located(self.path, level, problem) for level, problems in levels for problem in problems]

    def as_json(self) -> str:
        """In ASCII, so that no character of a skill can act on a terminal or pass for the end of the line."""
        skill = self.found.skill if self.found else None
        return json.dumps(
            {
                "path": self.path,
                "name": skill.name if skill else "",
                "slug": self.found.slug if self.found else "",
                "description": skill.description if skill else "",
                "instructions": skill.instructions if skill else "",
                "tools": skill.tools if skill else [],
                "examples": skill.examples if skill else [],
                "warnings": [str(problem) for problem in self.warnings],
                "errors": [str(problem) for problem in self.errors],
            }
        )


def check(paths: Iterable[str]) -> Iterator[Checked]:
    known = list(BUILT_IN)
    for given in paths:
        for path, what, *_ in disk.findings_at(given):
            if isinstance(what, FoundTool):
                known.append(ComingTool(what))
            elif isinstance(what, Failure):
                yield Checked(path, None, [], [what.problem])
            else:
                warnings = sorted([*warnings_of(what, known), *what.skill.portability], key=lambda each: each.line or 0)
                yield Checked(path, what, warnings, [])
