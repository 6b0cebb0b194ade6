"""Finds out which kind of source is at an address, by asking it."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, pgettext

from skillhub.mirrors.sources import git, index
from skillhub.mirrors.sources.base import NotAllowed, NotThere, Reading, Visit
from skillhub.skillformat import SourceRefused

_SOUGHT = {"git": gettext_noop("git repository"), "index": gettext_noop("skills index")}


@contextmanager
def reading_of(visit: Visit, kind: str) -> Iterator[Reading]:
    """`kind` is what an earlier check found, if any. Raises SourceRefused."""
    place = visit.place
    with tempfile.NamedTemporaryFile(dir=visit.scratch) as spool:
        readers = {"git": lambda: git.read(visit, spool), "index": lambda: index.read(visit)}
        kind = "git" if place.is_surely_git else kind
        reading = _first_of({kind: readers[kind]} if kind else readers)
        if reading.kind == "index" and (place.ref or place.folder):
            raise SourceRefused(_("This is a skills index, which has no branches or folders. Leave both empty."))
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
    sought = pgettext("list", " or ").join(_(_SOUGHT[kind]) for kind in readers)
    problem = _("No %(sought)s could be read there: %(cause)s Check the address.")
    raise SourceRefused(problem % {"sought": sought, "cause": refusals[-1]})
