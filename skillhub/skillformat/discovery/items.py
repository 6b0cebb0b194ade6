"""What goes into discovery and what comes out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError
from ..skill import SkillFile


@dataclass(frozen=True)
class Entry:
    """One file of a source. `path` is relative, with "/" between its parts."""

    path: str
    size: int
    read: Callable[[], bytes]
    is_link: bool = False  # Or anything else that is not a plain file. It is never read.
    is_chosen: bool = False  # The user picked this very file, so it is never passed over in silence.


@dataclass(frozen=True)
class Found:
    path: str
    slug: str
    skill: SkillFile
    files: dict[str, bytes]  # All but SKILL.md.
    warnings: tuple[Problem, ...] = ()  # About the import; those about the skill are in skill.warnings.


@dataclass(frozen=True)
class FoundTool:
    path: str
    name: str
    description: str
    method: str
    url: str
    parameters: dict[str, Any]  # A JSON Schema.
    warnings: tuple[Problem, ...] = ()
    command: str = ""  # Of a shell tool, which has no method or address.


@dataclass(frozen=True)
class Failure:
    path: str
    problem: Problem


Item: TypeAlias = Found | FoundTool | Failure


@dataclass(frozen=True)
class Batch:
    """Items that have been counted but are not in memory."""

    path: str
    count: int
    load: Callable[[], Iterable[Item]]
    has_tools: bool = False


def failed(path: str, problem: Problem) -> Batch:
    return Batch(path, 1, lambda: [Failure(path, problem)])


def content_of(entry: Entry) -> bytes:
    try:
        return entry.read()
    except OSError as error:
        cause = error.strerror or type(error).__name__
        raise SkillFileError(
            _('"%(path)s" cannot be read: %(cause)s. Check the file and try again.')
            % {"path": entry.path, "cause": cause}
        ) from None
