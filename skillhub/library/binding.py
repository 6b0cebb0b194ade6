"""Which tools a skill's list of names stands for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from skillhub.accounts.models import User
from skillhub.library.files import StoredFiles
from skillhub.library.lint import Kind, kind_of, lint
from skillhub.library.models import Skill, SkillVersion
from skillhub.skillformat import Problem, SkillFile, parse_bundle, tool_key
from skillhub.tools.access import all_tools, some_tools
from skillhub.tools.base import Tool
from skillhub.tools.built_in import BUILT_IN


@dataclass(frozen=True)
class ToolList:
    entries: list[tuple[str, Tool | None]]  # Each name as the skill spells it.

    @property
    def found(self) -> dict[str, Tool]:
        return {name: tool for name, tool in self.entries if tool}

    @property
    def missing(self) -> list[str]:
        return [name for name, tool in self.entries if not tool]

    @property
    def bindings(self) -> dict[str, str]:
        return {tool_key(name): tool.ref for name, tool in self.found.items()}

    @property
    def kind(self) -> Kind:
        return kind_of(self.found.values())


@dataclass(frozen=True)
class LoadedSkill:
    """All that a turn needs of a skill, saved or not."""

    slug: str
    file: SkillFile
    tools: ToolList
    files: StoredFiles
    version: SkillVersion | None


def look_up(names: Iterable[str], known: Sequence[Tool], bindings: Mapping[str, str]) -> ToolList:
    """A bound name means that very tool or nothing, so a later tool of that name changes nothing."""
    by_ref = {tool.ref: tool for tool in known}
    by_key = {tool_key(tool.name): tool for tool in reversed(known)}
    keyed = ((name, tool_key(name)) for name in names)
    return ToolList([(name, by_ref.get(bindings[key]) if key in bindings else by_key.get(key)) for name, key in keyed])


def as_if_saved(names: Iterable[str], known: Sequence[Tool], skill: Skill | None) -> ToolList:
    """On a save, a name whose tool is gone is free to mean a new one."""
    alive = {tool.ref for tool in known}
    return look_up(names, known, {key: ref for key, ref in skill.bindings.items() if ref in alive} if skill else {})


def bind(skills: Sequence[Skill], user: User) -> list[ToolList]:
    """The tools of each saved skill. A name is bound the first time that it resolves."""
    own = [skill for skill in skills if not skill.built_in]
    refs = {ref for skill in own for ref in skill.bindings.values()}
    unbound = {key for skill in own for key in map(tool_key, skill.tool_names) if key not in skill.bindings}
    known = some_tools(user, refs=refs, keys=unbound)
    lists, newly_bound = [], []
    for skill in skills:
        lists.append(look_up(skill.tool_names, BUILT_IN if skill.built_in else known, skill.bindings))
        if (bindings := skill.bindings | lists[-1].bindings) != skill.bindings:
            skill.bindings = bindings
            newly_bound.append(skill)
    Skill.objects.bulk_update(newly_bound, ["bindings"])
    return lists


def load(skills: Sequence[Skill], user: User) -> list[LoadedSkill]:
    return [
        LoadedSkill(skill.slug, skill.file, tools, StoredFiles(skill.version), skill.version)
        for skill, tools in zip(skills, bind(skills, user), strict=True)
    ]


def warnings(skill: Skill, user: User) -> list[Problem]:
    file = parse_bundle(skill.version.text, StoredFiles(skill.version), skill.name)
    return lint(file, all_tools(user), bind([skill], user)[0].found)
