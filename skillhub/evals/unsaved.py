"""A skill that is only files, as in CI. The custom tools that it lists are in some instance, and not here."""

from collections.abc import Sequence
from typing import NoReturn

from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.library.binding import LoadedSkill, look_up
from skillhub.library.files import HeldFiles
from skillhub.skillformat import Found, FoundTool, tool_key
from skillhub.skillformat.cases.reading import read_suite
from skillhub.tools.base import Tool, ToolContext
from skillhub.tools.built_in import BUILT_IN


class Assumed(Tool):
    """With the effects that a new custom tool has."""

    is_built_in = False

    def __init__(self, name: str, description: str, parameters: Json, *, risky: bool) -> None:
        self.ref, self.name, self.description, self.parameters = f"assumed:{name}", name, description, parameters
        self.effects = Effects(
            risky=risky, writes=risky, reads_private=True, returns_outside=True, sends_out=True, origin="custom tools"
        )

    def run(self, context: ToolContext, arguments: Json) -> NoReturn:
        raise AssertionError("A test answers each call from its case.")


def loaded(found: Found, defined: Sequence[FoundTool]) -> LoadedSkill:
    """A listed tool that is neither built in nor defined beside the skill is as its cases describe it."""
    cases = [entry.case for entry in read_suite(found.skill, found.files).entries]
    checks = [check for case in cases for check in case.checks if check.is_about_tools]
    uses = [(each.value, each.arguments) for each in checks]
    uses += [(each.tool, each.arguments) for case in cases for each in case.tool_results]
    known: list[Tool] = [
        *(Assumed(each.name, each.description, each.parameters, risky=each.method != "GET") for each in defined),
        *BUILT_IN,
    ]
    for name in look_up(found.skill.granted_tools, known, {}).missing:
        if shown := [arguments for tool, arguments in uses if tool_key(tool) == tool_key(name)]:
            properties: Json = {argument: {} for arguments in shown for argument in arguments}
            known.append(Assumed(name, "", {"type": "object", "properties": properties}, risky=True))
    tools = look_up(found.skill.granted_tools, known, {})
    return LoadedSkill(found.slug, found.skill, tools, HeldFiles(found.files), None)
