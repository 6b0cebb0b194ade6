"""What a skill's tools make of it. Needs no database."""

from collections.abc import Iterable, Mapping
from typing import Literal

from django.utils.translation import gettext as _

from skillhub.engine.policy import Effects
from skillhub.skillformat import Problem, SkillFile, lint_tools, tool_key
from skillhub.skillformat.problems import listed
from skillhub.tools.base import Tool
from skillhub.tools.sandbox.built_in import runs_scripts

Kind = Literal["content", "network", "device"]


def kind_of(tools: Iterable[Tool]) -> Kind:
    """From what the tools really do, whatever `type` the file claims."""
    effects = [tool.effects for tool in tools if tool.effects != Effects()]  # A question or the clock reaches nothing.
    return "content" if not effects else "device" if any(map(_is_personal, effects)) else "network"


def _is_personal(effects: Effects) -> bool:
    return effects.reads_private or effects.writes or effects.risky


def resolve(file: SkillFile, known: Iterable[Tool]) -> dict[str, Tool]:
    """The listed names that some tool has. Of two tools with one name, the first wins."""
    by_key = {tool_key(tool.name): tool for tool in reversed(list(known))}
    return {name: by_key[tool_key(name)] for name in file.granted_tools if tool_key(name) in by_key}


def lint(file: SkillFile, known: Iterable[Tool], tools: Mapping[str, Tool] | None = None) -> list[Problem]:
    """Every warning for a skill. `tools` is what its list means, where that is already settled."""
    known = list(known)
    tools = resolve(file, known) if tools is None else tools
    problems = [*file.warnings, *lint_tools(file, [*(tool.name for tool in known), *tools])]
    if mismatch := _type_mismatch(file, tools):
        problems.append(
            Problem(file.type_line, _("%(mismatch)s Remove the tools or change the type.") % {"mismatch": mismatch})
        )
    if file.scripts and not runs_scripts(file, tools.values()):
        advice = _("Add run_script to the tool list to let it run them, in a sandbox and with your approval.")
        problems.append(
            Problem(
                file.tools_line,
                _("The skill cannot run its scripts (%(scripts)s). %(advice)s")
                % {"scripts": listed(file.scripts), "advice": advice},
            )
        )
    return sorted(problems, key=lambda problem: problem.line or 0)


def _type_mismatch(file: SkillFile, tools: Mapping[str, Tool]) -> str:
    public = [name for name, tool in tools.items() if tool.effects.sends_out and not tool.effects.reads_private]
    personal = [name for name, tool in tools.items() if _is_personal(tool.effects)]
    mismatch, breaking = {
        "content": (_("A content skill only works on text, but this one lists %(tools)s."), list(file.granted_tools)),
        "device": (_("A device skill keeps your data off the open network, but this one lists %(tools)s."), public),
        "network": (_("A network skill only reads the public web, but this one lists %(tools)s."), personal),
    }.get(file.declared_type, ("", []))
    return mismatch % {"tools": ", ".join(breaking[:5])} if breaking else ""
