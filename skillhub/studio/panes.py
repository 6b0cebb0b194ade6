"""The editor's panes: the form, the source, and each bundled file. One is open at a time."""

from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext

from skillhub.core.text import storable, with_unix_lines
from skillhub.library import draft_files, drafts
from skillhub.library.binding import as_if_saved
from skillhub.library.files import StoredFiles, as_text
from skillhub.library.models import Draft
from skillhub.skillformat import MAX_SKILL_BYTES, SkillFileError, tool_key
from skillhub.tools.base import Tool

FORM, SOURCE, FILE = "form", "source", "file:"
_WORDS = ("name", "description", "instructions")


def take_input(draft: Draft, data: QueryDict) -> None:
    """Every request from the editor carries the open pane's values, so no click loses a keystroke."""
    pane, text = data.get("pane", ""), storable(data.get("text", ""))
    if pane == FORM:
        words = {name: with_unix_lines(storable(data.get(name, ""))) for name in _WORDS}
        drafts.set_fields(draft, {**words, "tools": [storable(name) for name in data.getlist("tools")]})
    elif pane == SOURCE:
        drafts.set_text(draft, text)
    elif pane.startswith(FILE) and "text" in data:
        draft_files.type_in_file(draft, pane.removeprefix(FILE), text)


def context(draft: Draft, pane: str, known: list[Tool]) -> dict[str, Any]:
    """Raises ValidationError if the draft cannot be shown that way without losing something."""
    path = pane.removeprefix(FILE)
    shown: dict[str, Any] = {"pane": pane, "tree": _tree(draft)}
    try:
        if pane == FORM:
            values = _values(draft)
            return shown | {"values": values, "choices": _choices(draft, values["tools"], known)}
        if pane == SOURCE:
            return shown | {"text": drafts.text_of(draft).removeprefix("\ufeff")}
    except SkillFileError as error:
        raise ValidationError(gettext("Put this right first. %(error)s") % {"error": error}) from None
    if not pane.startswith(FILE) or path not in draft.manifest:
        raise ValidationError(gettext("There is no file %(path)s.") % {"path": path})
    size = draft.manifest[path][1]
    text = as_text(StoredFiles(draft)[path]) if size <= MAX_SKILL_BYTES else None
    return shown | {"path": path, "size": size, "text": text and text.removeprefix("\ufeff")}


def _values(draft: Draft) -> dict[str, Any]:
    if draft.fields:
        return dict(draft.fields)
    if not draft.text.strip():
        return {"tools": []}
    file = drafts.read(draft)
    return {name: getattr(file, name) for name in (*_WORDS, "tools")}


def _choices(draft: Draft, listed: list[str], known: list[Tool]) -> list[tuple[str, Tool | None]]:
    """The listed tools first, as the file spells them, so that saving the form keeps their order."""
    entries = as_if_saved(listed, known, draft.skill, draft.owner).entries
    taken = {tool_key(name) for name, _ in entries} | {tool.ref for _, tool in entries if tool}
    by_key = {tool_key(tool.name): tool for tool in reversed(known)}
    return entries + [(tool.name, tool) for key, tool in sorted(by_key.items()) if not taken & {key, tool.ref}]


@dataclass
class Folder:
    folders: dict[str, "Folder"] = field(default_factory=dict)
    files: list[tuple[str, str]] = field(default_factory=list)  # (name, pane)

    @property
    def children(self) -> list[tuple[str, "Folder"]]:
        return list(self.folders.items())


def _tree(draft: Draft) -> Folder:
    root = Folder()
    for path in draft.manifest:
        *parents, name = path.split("/")
        folder = root
        for parent in parents:
            folder = folder.folders.setdefault(parent, Folder())
        folder.files.append((name, FILE + path))
    return root
