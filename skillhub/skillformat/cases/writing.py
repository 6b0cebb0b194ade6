"""Changes to a skill's cases. Each gives the files to replace, and keeps whatever else those hold."""

import json
from collections.abc import Mapping, Sequence

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, in_file
from ..source import MAX_SKILL_BYTES
from .reading import (
    CASES_PATH,
    MAX_CASES,
    TRIGGERS_PATH,
    Entry,
    counted_patterns,
    entries_of,
    is_trigger,
    items_in,
    load_document,
)
from .shapes import KEYS, Case, Json

Files = Mapping[str, bytes]


class _Document:
    def __init__(self, files: Files, path: str, skill_name: str = "") -> None:
        blank = {"skill_name": skill_name, "evals": []} if path == CASES_PATH else []
        try:
            self.root = (load_document(data) if (data := files.get(path, b"")).strip() else None) or blank
            items = items_in(self.root, path)
        except SkillFileError as error:
            raise SkillFileError(
                _("Put this right first. %(error)s") % {"error": in_file(path, error.problem)}
            ) from None
        assert items is not None, "Both of our own names are always read as cases."
        self.path, self.items = path, items

    def add(self, item: Json) -> None:
        if is_trigger(item):
            self.items[:] = [each for each in self.items if not (is_trigger(each) and each["query"] == item["query"])]
        else:
            ids = [each.get("id") for each in self.items if isinstance(each, dict)]
            taken = {str(each) for each in ids}
            free = str(item.get("id")) not in taken and "id" in item
            numbers = (int(each) for each in taken if each.isdecimal() and len(each) < 18)
            item = {"id": 0, **item} | {"id": item["id"] if free else max(numbers, default=0) + 1}
        self.items.append(item)

    def written(self) -> dict[str, bytes]:
        data = json.dumps(self.root, indent=2, ensure_ascii=False).encode() + b"\n"
        if len(data) > MAX_SKILL_BYTES or len(self.items) > MAX_CASES:
            raise SkillFileError(
                _("%(path)s would pass 1 MiB or %(limit)s cases. Shorten or remove some.")
                % {"path": self.path, "limit": f"{MAX_CASES:,}"}
            )
        return {self.path: data}


def _item(case: Case) -> Json:
    if (item := case.written()).keys() == {"prompt", "should_trigger"}:
        return {"query": case.prompt, "should_trigger": case.should_trigger}
    return item


def _add(files: Files, items: Sequence[Json], skill_name: str) -> dict[str, bytes]:
    if len(items) > MAX_CASES:
        raise SkillFileError(
            _("That is %(count)s cases, and a skill can have %(limit)s.")
            % {"count": f"{len(items):,}", "limit": f"{MAX_CASES:,}"}
        )
    changed: dict[str, bytes] = {}
    for path, wanted in ((TRIGGERS_PATH, True), (CASES_PATH, False)):
        if these := [item for item in items if is_trigger(item) == wanted]:
            document = _Document(files, path, skill_name)
            for item in these:
                document.add(item)
            changed |= document.written()
    return changed


def with_added(files: Files, cases: Sequence[Case], skill_name: str) -> dict[str, bytes]:
    """A case that is only a message, and whether it triggers, goes to the trigger set."""
    return _add(files, [_item(case) for case in cases], skill_name)


def with_changed(files: Files, entry: Entry, case: Case, skill_name: str) -> dict[str, bytes]:
    document = _Document(files, entry.path)
    if is_trigger(old := document.items[entry.position]):
        if not is_trigger(_item(case)):  # It has outgrown a trigger set.
            changed = without(files, entry)
            return changed | with_added(
                {CASES_PATH: files[CASES_PATH]} if CASES_PATH in files else {}, [case], skill_name
            )
        new = _item(case)
    else:
        new = case.written()
    foreign = {key: value for key, value in old.items() if key not in KEYS}
    document.items[entry.position] = foreign | new
    if sum(is_trigger(each) and each["query"] == new.get("query") for each in document.items) > 1:
        raise SkillFileError(_("Another case has this message already."))
    return document.written()


def without(files: Files, entry: Entry) -> dict[str, bytes]:
    document = _Document(files, entry.path)
    del document.items[entry.position]
    return document.written()


def with_imported(
    files: Files, name: str, data: bytes, held: Sequence[Case], skill_name: str
) -> tuple[dict[str, bytes], int]:
    """All of an evals.json or a trigger set, or none, with how many cases were not `held` yet."""
    errors: list[Problem] = []
    try:
        if not (items := items_in(load_document(data), CASES_PATH) or []):
            raise SkillFileError(_("It has no cases."))
        if len(items) > MAX_CASES:
            raise SkillFileError(
                _("It has %(count)s cases, and a skill can have %(limit)s.")
                % {"count": f"{len(items):,}", "limit": f"{MAX_CASES:,}"}
            )
        counted_patterns(items)
        entries = list(entries_of(items, name, errors))
    except SkillFileError as error:
        errors = [error.problem]
    if errors:
        raise SkillFileError(in_file(name, errors[0]).message)
    known = {case.model_dump_json() for case in held}
    new = [_respelt(items[each.position], each.case) for each in entries if each.case.model_dump_json() not in known]
    return _add(files, new, skill_name), len(new)


def _respelt(item: Json, case: Case) -> Json:
    foreign = {key: value for key, value in item.items() if key not in KEYS}
    return _item(case) if is_trigger(item) else foreign | case.written()
