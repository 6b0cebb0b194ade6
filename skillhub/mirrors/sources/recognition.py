"""Finds out which kind of source is at an address, by asking it."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from skillhub.mirrors.sources import git, index
from skillhub.mirrors.sources.base import NotAllowed, NotThere, Reading, Visit
from skillhub.skillformat import SourceRefused

_SOUGHT = {"git": "git repository", "index": "skills index"}


@contextmanager
def reading_of(visit: Visit, kind: str) -> Iterator[Reading]:
    """`kind` is what an earlier check found, if any. Raises SourceRefused."""
    place = visit.place
    with tempfile.NamedTemporaryFile(dir=visit.scratch) as spool:
        readers = {"git": lambda: git.read(visit, spool), "index": lambda: index.read(visit)}
        kind = "git" if place.is_surely_git else kind
        reading = _first_of({kind: readers[kind]} if kind else readers)
        if reading.kind == "index" and (place.ref or place.folder):
            raise SourceRefused("This is a skills index, which has no branches or folders. Leave both empty.")
        yield reading


def _first_of(readers: dict[str, Callable[[], Reading]]) -> Reading:
    refusals = []
    for read in readers.values():
        try:
            return read()
        except NotThere as refusal:
            refusals.append(refusal)
    if locked := next((each for each in refusals if isinstance(each, NotAllowed)), None):
        raise locked
    sought = " or ".join(_SOUGHT[kind] for kind in readers)
    raise SourceRefused(f"No {sought} could be read there: {refusals[-1]} Check the address.")
