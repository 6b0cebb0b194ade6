"""What a source holds, each thing with the path to show for it and a record of where it came from. No database."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.library.lint import lint
from skillhub.skillformat import Entry, Failure, Found, FoundTool, Problem, discover
from skillhub.tools.base import Tool, ToolContext
from skillhub.tools.sandbox import commands


@dataclass(frozen=True)
class Source:
    entries: Sequence[Entry]
    root: str  # How each entry's path begins. The next two take its place.
    shown_as: str
    identity: str | None  # None: it cannot be told from any other source.
    name: str = ""  # For a skill that has no name and no folder.


class Finding(NamedTuple):
    path: str
    what: Found | FoundTool | Failure
    source: str = ""
    text_only: bool = False


class Findings:
    """Raises SourceRefused."""

    def __init__(self, source: Source) -> None:
        self._source, self._discovery = source, discover(source.entries, source.name)
        self.total = self._discovery.total

    def __iter__(self) -> Iterator[Finding]:
        source = self._source
        for what in self._discovery:
            rest = what.path.removeprefix(source.root)
            # A skill's place in a JSON export changes from one export to the next.
            identity = "" if source.identity is None else source.identity + re.sub(r"#\d+$", "", rest)
            yield Finding(source.shown_as + rest, what, identity, text_only=not rest)


class ComingTool(Tool):
    """A tool that is found beside the skills, as they will see it once it is made."""

    def __init__(self, found: FoundTool) -> None:
        self.found, self.ref, self.name = found, "", found.name
        of_http = Effects(risky=found.method != "GET", reads_private=True, returns_outside=True, sends_out=True)
        self.effects = commands.EFFECTS if found.command else of_http

    def run(self, context: ToolContext, arguments: Json) -> NoReturn:
        raise NotImplementedError


def warnings_of(found: Found, known: Sequence[Tool]) -> list[Problem]:
    return [*found.warnings, *lint(found.skill, known)]
