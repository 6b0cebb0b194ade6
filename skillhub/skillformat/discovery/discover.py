"""From a source's files to its items: decide what each file is, count, and load one at a time."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, quoted
from ..source import MAX_SKILL_BYTES
from .archives import archive_entries, is_archive
from .exports import is_json, plan_export
from .folders import group, is_clutter, load_folder
from .items import Batch, Entry, Failure, Item, content_of, failed
from .limits import SourceRefused, Tally, check_path, check_skills
from .loose import has_another_job, load_file, looks_like_a_skill, stem_of

# Content decides the form. Among many files the ending only spares reading code and images, and opening a .docx.
_MARKDOWN_ENDINGS = {".md", ".markdown", ".txt"}
_OTHER_ENDINGS = {"", ".json", ".zip", ".skill", ".tgz"}


class Discovery:
    """`total` items, loaded as they are iterated. Tools come first, so that the skills which list them find them."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._batches = sorted(batches, key=lambda batch: not batch.has_tools)
        self.total = sum(batch.count for batch in batches)

    def __iter__(self) -> Iterator[Item]:
        for batch in self._batches:
            try:
                yield from batch.load()
            except SkillFileError as error:
                yield Failure(batch.path, error.problem)


def discover(entries: Sequence[Entry], source_name: str = "") -> Discovery:
    """Raises SourceRefused. `source_name` names a skill that has no name and no folder of its own."""
    batches = _plan(entries, stem_of(source_name), Tally(), open_archives=True)
    path = entries[0].path if len(entries) == 1 else source_name
    return Discovery(batches or [failed(path, _nothing_found())])


def _plan(entries: Iterable[Entry], name: str, tally: Tally, *, open_archives: bool) -> list[Batch]:
    kept = []
    for entry in entries:
        check_path(entry.path)
        if not is_clutter(entry.path):
            tally.add(entry.size)
            kept.append(entry)
    folders, loose = group(kept)
    batches = [Batch(folder.main.path, 1, partial(load_folder, folder, name)) for folder in folders]
    check_skills(count := len(batches))
    for entry in loose:
        alone = len(kept) == 1 or entry.is_chosen
        if entry.is_link or not (alone or _is_worth_reading(entry)):
            continue
        try:
            found = _plan_file(entry, name, tally, alone=alone, open_archives=open_archives)
        except SourceRefused:
            raise
        except SkillFileError as error:
            found = [failed(entry.path, error.problem)]
        if entry.is_chosen and not found:
            found = [failed(entry.path, _nothing_found())]
        batches += found
        check_skills(count := count + sum(batch.count for batch in found))
    return batches


def _is_markdown(entry: Entry) -> bool:
    return PurePosixPath(entry.path).suffix.lower() in _MARKDOWN_ENDINGS


def _is_worth_reading(entry: Entry) -> bool:
    if _is_markdown(entry):
        return not has_another_job(entry.path)
    path = entry.path.lower()
    return PurePosixPath(path).suffix in _OTHER_ENDINGS or path.endswith(".tar.gz")


def _plan_file(entry: Entry, name: str, tally: Tally, *, alone: bool, open_archives: bool) -> list[Batch]:
    data = content_of(entry)
    if is_archive(data):
        if not open_archives:
            raise SkillFileError(_("An archive inside an archive is not opened. Unpack it and import it by itself."))
        inside = _plan_archive(entry, data, name, tally)
        count, has_tools = sum(batch.count for batch in inside), any(batch.has_tools for batch in inside)
        return [Batch(entry.path, count, partial(_load_archive, entry, name), has_tools)] if inside else []
    if is_json(data):
        return plan_export(entry, data, alone=alone)
    if alone or (_is_markdown(entry) and looks_like_a_skill(data[:MAX_SKILL_BYTES])):
        return [Batch(entry.path, 1, partial(load_file, entry, name))]
    return []


def _plan_archive(entry: Entry, data: bytes, name: str, tally: Tally) -> list[Batch]:
    try:
        return _plan(archive_entries(io.BytesIO(data)), stem_of(entry.path) or name, tally, open_archives=False)
    except SourceRefused as error:
        raise SourceRefused(f"{quoted(entry.path)}: {error}") from None


def _load_archive(entry: Entry, name: str) -> Iterator[Item]:
    """Opened a second time, so that a source of many archives holds only one in memory."""
    for item in Discovery(_plan_archive(entry, content_of(entry), name, Tally())):
        yield replace(item, path=f"{entry.path}/{item.path}")


def _nothing_found() -> Problem:
    message = _(
        "No skill was found. Skillhub looks for folders with a SKILL.md, Markdown files with a name and "
        "instructions, AnyLM or Open WebUI exports in JSON, and zip or tar.gz archives of those."
    )
    return Problem(None, message)
