"""All that differs between two states of a team's skill, in the order that a reviewer reads it."""

from dataclasses import dataclass
from functools import cached_property

from django.urls import reverse
from django.utils.translation import gettext_noop

from skillhub.library.binding import ToolList
from skillhub.library.lint import lint
from skillhub.library.models import SkillVersion
from skillhub.sharing import powers
from skillhub.sharing.content import Content, content_of
from skillhub.skillformat import Problem, tool_key
from skillhub.studio import changes
from skillhub.tools.base import Tool
from skillhub.tools.built_in import BUILT_IN
from skillhub.tools.shared.base import SharedTool, yes_or_no


@dataclass(frozen=True)
class ToolChange:
    name: str
    what: str  # Added, changed, removed or unchanged.
    rows: list[tuple[str, str, str]]  # Each label, with the old text and the new.

    @property
    def verdict(self) -> str:
        return changes.verdict_on(self.what)


@dataclass(frozen=True)
class Comparison:
    old: Content | None
    new: Content
    # Where each side's files can be read whole, if it is stored.
    old_files_at: str = ""
    new_files_at: str = ""

    @cached_property
    def gains(self) -> list[str]:
        return powers.gained(self.old, self.new)

    @cached_property
    def losses(self) -> list[str]:
        return powers.lost(self.old, self.new) if self.old else []

    @cached_property
    def warnings(self) -> list[Problem]:
        file = self.new.file
        problems = lint(file, BUILT_IN, self.new.tools.found)
        if self.new.agent and not file.description:  # People choose an agent, so it needs none to be picked.
            return [each for each in problems if each.line != file.description_line]
        return problems

    @cached_property
    def tools(self) -> list[ToolChange]:
        before, now = _sheets(self.old.tools) if self.old else {}, _sheets(self.new.tools)
        found = []
        for key, (name, _) in (now | before | now).items():
            was, becomes = (side[key][1] if key in side else {} for side in (before, now))
            what = "added" if not was else "removed" if not becomes else "unchanged" if was == becomes else "changed"
            rows = [(label, was.get(label, ""), becomes.get(label, "")) for label in becomes | was]
            found.append(ToolChange(name, what, rows))
        return sorted(found, key=lambda change: change.what == "unchanged")

    @cached_property
    def files(self) -> list[changes.FileChange]:
        old = (self.old.file.text, self.old.files) if self.old else None
        return changes.between(old, (self.new.file.text, self.new.files))

    @property
    def bundled(self) -> list[tuple[str, int]]:
        return [(path, size) for path, (_, size) in self.new.manifest.items()]


def between(old: SkillVersion | None, new: SkillVersion) -> Comparison:
    return Comparison(content_of(old) if old else None, content_of(new), files_at(old), files_at(new))


def files_at(version: SkillVersion | None) -> str:
    if not version:
        return ""
    if version.number:
        return reverse("sharing:file", args=[version.skill_id, version.number])
    return reverse("sharing:proposal-file", args=[version.proposal.pk])


def _sheets(tools: ToolList) -> dict[str, tuple[str, dict[str, str]]]:
    return {tool_key(name): (name, _sheet(tool)) for name, tool in tools.found.items()}


def _sheet(tool: Tool) -> dict[str, str]:
    if isinstance(tool, SharedTool):
        return dict(tool.sheet)
    return {gettext_noop("Built-in tool"): tool.title, gettext_noop("Asks first"): yes_or_no(tool.effects.risky)}
