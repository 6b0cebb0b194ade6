"""The files that are bundled with a draft. Each change is made inside `drafts.editing`."""

from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from skillhub import skillformat
from skillhub.library.drafts import in_the_style_of, read
from skillhub.library.files import StoredFiles, as_text, manifest_of, refuse_inner_skills, store
from skillhub.library.models import Draft
from skillhub.library.refusals import file_fault_refused

REMOVED_FILES_KEPT = 10


def put_file(draft: Draft, path: str, data: bytes) -> None:
    added = manifest_of({path: data})
    _set_manifest(draft, draft.manifest | added)
    store({path: data}, added, draft=draft)


def add_file(draft: Draft, path: str) -> None:
    text = ""
    with suppress(skillformat.SkillFileError):
        text = skillformat.to_translate(read(draft)) if skillformat.language_of(path) else ""
    put_file(draft, path, text.encode())


def upload_file(draft: Draft, path: str, data: bytes) -> None:
    _set_aside(draft, path)
    put_file(draft, path, data)


def type_in_file(draft: Draft, path: str, typed: str) -> None:
    old = StoredFiles(draft).get(path)
    if (new := in_the_style_of(as_text(old or b"") or "", typed).encode()) != old:
        put_file(draft, path, new)


def move_file(draft: Draft, path: str, new_path: str) -> None:
    if new_path != path and new_path in draft.manifest:
        raise ValidationError(gettext("There is already a file named %(new_path)s.") % {"new_path": new_path})
    _set_manifest(draft, {new_path if old == path else old: entry for old, entry in draft.manifest.items()})


def remove_file(draft: Draft, path: str) -> None:
    _set_aside(draft, path)
    draft.manifest = {other: entry for other, entry in draft.manifest.items() if other != path}


def put_back_file(draft: Draft, path: str) -> None:
    """A file that has its name by now takes its place among the removed."""
    if not (entry := draft.last_removed.pop(path, None)):
        raise ValidationError(gettext("That file can no longer be put back."))
    _set_aside(draft, path)
    _set_manifest(draft, draft.manifest | {path: entry})


def _set_aside(draft: Draft, path: str) -> None:
    if path in draft.manifest:
        others = [item for item in draft.last_removed.items() if item[0] != path]
        draft.last_removed = dict([*others, (path, draft.manifest[path])][-REMOVED_FILES_KEPT:])


def _set_manifest(draft: Draft, manifest: dict[str, Any]) -> None:
    refuse_inner_skills(manifest.keys() - draft.manifest.keys())
    with file_fault_refused():
        skillformat.check_paths({path: size for path, (_, size) in manifest.items()})
    draft.manifest = dict(sorted(manifest.items()))
