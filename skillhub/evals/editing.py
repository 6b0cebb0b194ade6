"""Changes to a draft's cases. Saving the draft makes them part of the skill."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from skillhub.core.errors import Conflict
from skillhub.evals.actions import read
from skillhub.library import draft_files, drafts
from skillhub.library.files import StoredFiles
from skillhub.library.models import Draft
from skillhub.library.refusals import file_fault_refused
from skillhub.skillformat.cases import writing
from skillhub.skillformat.cases.reading import Entry, Suite
from skillhub.skillformat.cases.shapes import Case


class _Change:
    def __init__(self, draft: Draft) -> None:
        self._draft, self.files = draft, StoredFiles(draft)
        file, self.suite = read(draft)
        self.name = file.slug

    def put(self, files: Mapping[str, bytes]) -> None:
        for path, data in files.items():
            draft_files.put_file(self._draft, path, data)
        errors = read(self._draft)[1].errors
        if len(errors) > len(self.suite.errors):  # It has passed one of a skill's limits.
            raise ValidationError(str(next(each for each in errors if each not in self.suite.errors)))


@contextmanager
def _changing(draft: Draft) -> Iterator[_Change]:
    with file_fault_refused(), drafts.editing(draft, writer="tests") as locked:
        yield _Change(locked)


def _entry(suite: Suite, key: str) -> Entry:
    if not ((entry := suite.find(key)) and entry.path):
        raise Conflict(_("That case was removed or changed somewhere else."))
    return entry


def add(draft: Draft, cases: Sequence[Case]) -> None:
    with _changing(draft) as change:
        change.put(writing.with_added(change.files, cases, change.name))


def replace(draft: Draft, key: str, case: Case) -> None:
    with _changing(draft) as change:
        change.put(writing.with_changed(change.files, _entry(change.suite, key), case, change.name))


def remove(draft: Draft, key: str) -> Case:
    with _changing(draft) as change:
        change.put(writing.without(change.files, entry := _entry(change.suite, key)))
    return entry.case


def take_in(draft: Draft, name: str, data: bytes) -> int:
    """Adds the cases of an evals.json or a trigger set, and counts those that are new."""
    with _changing(draft) as change:
        held = [entry.case for entry in change.suite.entries]
        files, count = writing.with_imported(change.files, name, data, held, change.name)
        change.put(files)
    return count
