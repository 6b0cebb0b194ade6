"""Which tools a skill's list of names stands for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.library.files import StoredFiles
from skillhub.library.lint import Kind, kind_of, lint
from skillhub.library.models import Skill, SkillVersion
from skillhub.library.subscriptions import as_used
from skillhub.skillformat import Problem, SkillFile, in_language, parse_bundle, tool_key
from skillhub.tools.access import all_tools, some_tools
from skillhub.tools.base import Tool
from skillhub.tools.built_in import BUILT_IN
from skillhub.tools.shared.access import by_refs


@dataclass(frozen=True)
class ToolList:
    entries: list[tuple[str, Tool | None]]  # Each name as the skill spells it.
    frozen: Mapping[str, str] | None = None  # The bindings of a team's version.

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

    def why_missing(self, skill_name: str, name: str) -> str:
        if self.frozen is None:
            why = _(
                "%(skill)s lists %(tool)s, but that tool does not exist, was deleted, or is a team's "
                "that you have left. Make it under Tools, then save the skill again."
            )
        elif tool_key(name) in self.frozen:
            why = _(
                "%(skill)s lists %(tool)s, but that tool is no longer available. A shared skill never takes "
                "a tool by name, so propose a version that has the tool."
            )
        else:
            why = _(
                "%(skill)s lists %(tool)s, but no such tool comes with this version. A shared skill never "
                "takes a tool by name, so propose a version that has the tool."
            )
        return why % {"skill": skill_name, "tool": name}


@dataclass(frozen=True)
class LoadedSkill:
    """All that a turn needs of a skill, saved or not."""

    slug: str
    file: SkillFile
    tools: ToolList
    files: StoredFiles
    version: SkillVersion | None
    team_id: int | None = None


def is_shared(ref: str) -> bool:
    return ref.startswith("shared:")


def look_up(names: Iterable[str], known: Sequence[Tool], bindings: Mapping[str, str]) -> ToolList:
    """A bound name means that very tool or nothing, so a later tool of that name changes nothing."""
    keyed = [(name, tool_key(name)) for name in names]
    by_name = known if any(key not in bindings for _name, key in keyed) else ()
    by_ref = {tool.ref: tool for tool in known}
    by_key = {tool_key(tool.name): tool for tool in reversed(by_name) if not is_shared(tool.ref)}
    return ToolList([(name, by_ref.get(bindings[key]) if key in bindings else by_key.get(key)) for name, key in keyed])


def frozen(names: Iterable[str], by_ref: Mapping[str, Tool], bindings: Mapping[str, str]) -> ToolList:
    """The names of a team's version mean what they meant when it was approved, or nothing."""
    return ToolList([(name, by_ref.get(bindings.get(tool_key(name), ""))) for name in names], bindings)


def of_team_version(names: Iterable[str], version: SkillVersion) -> ToolList:
    """For any team's version or proposal, whoever asks."""
    shared = set(filter(is_shared, version.bindings.values()))
    known = {tool.ref: tool for tool in BUILT_IN} | (by_refs(shared) if shared else {})
    return frozen(names, known, version.bindings)


def could_mean(names: Iterable[str], skill: Skill | None, user: User) -> list[Tool]:
    """All that `as_if_saved` needs to know of the user's tools, which may be hundreds."""
    return some_tools(user, refs=set(skill.bindings.values()) if skill else (), keys=set(map(tool_key, names)))


def as_if_saved(names: Iterable[str], known: Sequence[Tool], skill: Skill | None, user: User | None = None) -> ToolList:
    """`user` is who saves, if that is not the skill's owner."""
    if not skill:
        return look_up(names, known, {})
    return rebound(names, known, skill.bindings, user or skill.owner)


def rebound(names: Iterable[str], known: Sequence[Tool], bindings: Mapping[str, str], user: User | None) -> ToolList:
    """A name whose tool is gone is free to mean a new one. A team's tools stay while the user is a member."""
    if user and (shared := set(filter(is_shared, bindings.values()))):
        known = [*known, *(tool for tool in some_tools(user, refs=shared, keys=()) if tool.ref in shared)]
    alive = {tool.ref for tool in known}
    return look_up(names, known, {key: ref for key, ref in bindings.items() if ref in alive})


def bind(skills: Sequence[Skill], user: User) -> list[ToolList]:
    """The tools of each saved skill; for a team's, those of the version that the user runs."""
    return bind_as_used(as_used(skills, user), user)


def bind_as_used(skills: Sequence[Skill], user: User) -> list[ToolList]:
    """For skills from `as_used`. In a user's own skill, a name is bound the first time that it resolves."""
    own = [skill for skill in skills if skill.owner_id]
    refs = {ref for skill in skills if not skill.built_in for ref in skill.bindings.values()}
    unbound = {key for skill in own for key in map(tool_key, skill.tool_names) if key not in skill.bindings}
    known = some_tools(user, refs=refs, keys=unbound)
    by_ref = {tool.ref: tool for tool in known}
    lists, newly_bound = [], []
    for skill in skills:
        if skill.team_id:
            lists.append(frozen(skill.tool_names, by_ref, skill.bindings))
            continue
        lists.append(look_up(skill.tool_names, BUILT_IN if skill.built_in else known, skill.bindings))
        if (bindings := skill.bindings | lists[-1].bindings) != skill.bindings:
            skill.bindings = bindings
            newly_bound.append(skill)
    if newly_bound:
        Skill.objects.bulk_update(newly_bound, ["bindings"])
    return lists


def load(skills: Sequence[Skill], user: User) -> list[LoadedSkill]:
    """Using a team's skill subscribes the user to it, so that no later version gains power unseen."""
    skills = as_used(skills, user, subscribing=True)
    return [
        LoadedSkill(skill.slug, file_for(skill, user), tools, StoredFiles(skill.version), skill.version, skill.team_id)
        for skill, tools in zip(skills, bind_as_used(skills, user), strict=True)
    ]


def file_for(skill: Skill, user: User) -> SkillFile:
    return in_language(skill.file, StoredFiles(skill.version), user.language)


def warnings(skill: Skill, user: User) -> list[Problem]:
    file = parse_bundle(skill.version.text, StoredFiles(skill.version), skill.name)
    (tools,) = bind([skill], user)
    if not skill.team_id:
        return lint(file, all_tools(user), tools.found)
    return [*file.warnings, *(Problem(file.tools_line, tools.why_missing(file.name, name)) for name in tools.missing)]
