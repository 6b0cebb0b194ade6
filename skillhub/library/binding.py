"""Which tools a skill's list of names stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

from skillhub.accounts.models import User
from skillhub.library.models import Skill
from skillhub.skillformat import Problem, lint_tools, tool_key
from skillhub.tools import access as tools
from skillhub.tools.base import Tool


@dataclass(frozen=True)
class BoundSkill:
    skill: Skill
    tools: dict[str, Tool]  # By the name in the skill's list.

    @property
    def tool_list(self) -> list[tuple[str, Tool | None]]:
        return [(name, self.tools.get(name)) for name in self.skill.file.granted_tools]

    @property
    def missing(self) -> list[str]:
        return [name for name, tool in self.tool_list if not tool]


def bind(skills: Sequence[Skill], user: User) -> list[BoundSkill]:
    """A name is bound to a tool the first time it resolves, so a later tool of that name changes nothing."""
    own = [skill for skill in skills if not skill.built_in]
    refs = {ref for skill in own for ref in skill.bindings.values()}
    unbound = {key for skill in own for key in map(tool_key, skill.file.granted_tools) if key not in skill.bindings}
    known = tools.some_tools(user, refs=refs, keys=unbound)
    return [_bind(skill, tools.BUILT_IN if skill.built_in else known) for skill in skills]


def _bind(skill: Skill, known: Sequence[Tool]) -> BoundSkill:
    by_ref = {tool.ref: tool for tool in known}
    by_key = {tool_key(tool.name): tool for tool in reversed(known)}
    found, bindings = {}, dict(skill.bindings)
    for name in skill.file.granted_tools:
        key = tool_key(name)
        if tool := by_ref.get(bindings[key]) if key in bindings else by_key.get(key):
            found[name], bindings[key] = tool, tool.ref
    if bindings != skill.bindings:
        Skill.objects.filter(pk=skill.pk, current=skill.version).update(bindings=bindings)
        skill.bindings = bindings
    return BoundSkill(skill, found)


def rebind(skill: Skill, user: User) -> None:
    """On a save, names that were removed or whose tool is gone are free to mean something new."""
    alive = {tool_key(name): tool.ref for name, tool in bind([skill], user)[0].tools.items()}
    Skill.objects.filter(pk=skill.pk).update(bindings=alive)
    skill.bindings = alive
    bind([skill], user)


def warnings(bound: BoundSkill, user: User) -> list[Problem]:
    file = bound.skill.file
    names = [*tools.own_tools(user).values_list("name", flat=True), *(tool.name for tool in tools.BUILT_IN)]
    keys = set(map(tool_key, names))
    replaced = [
        Problem(None, f'The tool that "{name}" meant was deleted. Save this skill to use the new tool of that name.')
        for name in bound.missing
        if tool_key(name) in keys
    ]
    return [*file.warnings, *replaced, *lint_tools(file, [*names, *bound.tools])]
