"""Tools that run code."""

from collections.abc import Iterable
from typing import Annotated, NoReturn

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core.text import with_unix_lines
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.skillformat import SkillFile, tool_key
from skillhub.tools.base import Look, Plan, Result, Tool, ToolContext, ToolError
from skillhub.tools.functions import tool
from skillhub.tools.sandbox import jail, limits, monty
from skillhub.tools.sandbox.commands import FILES, SUMMARY, CommandTool, without_nul


def _plan_python(user: User, arguments: Json, effects: Effects) -> Plan:
    code = with_unix_lines(arguments["code"])
    look = Look("code", {"label": "Python", "code": code}, covers=("code",))
    return Plan(_("Runs in a sandbox with no files and no network."), effects, look, {"code": code})


@tool(gettext_lazy("Run Python"), plan=_plan_python, risky=True, always_asks=True, writes=False)
def run_python(
    context: ToolContext, code: Annotated[str, Field(min_length=1, max_length=limits.CODE_CHARACTERS)]
) -> str:
    """Run Python to calculate or to work on data. Gives what it prints, and the value of a last expression.
    It is a subset of Python, with these modules: base64, bisect, collections, copy, csv, dataclasses, datetime,
    decimal, functools, hashlib, itertools, json, math, random, re, statistics, time, unicodedata.
    No yield, del, method decorators or subclasses of built-in types; no files, network or packages such as numpy.
    Nothing is kept between calls."""
    with limits.a_place(context) as seconds:
        return monty.run(code, seconds=seconds, time_zone=context.user.time_zone)


class RunShell(CommandTool):
    ref, name = "built-in:run_shell", "run_shell"
    description = (
        "Run a bash command in a Linux sandbox with the server's programs and no network. "
        "It starts in a folder that holds only the workspace files named in files. "
        "New and changed files left there are saved to the workspace; use /tmp for scratch. "
        "Nothing else is kept between calls."
    )
    parameters = {
        "type": "object",
        "properties": {
            "command": {
                "title": gettext_noop("Command"),
                "type": "string",
                "minLength": 1,
                "maxLength": limits.CODE_CHARACTERS,
            },
            "files": FILES,
        },
        "required": ["command"],
        "additionalProperties": False,
    }

    @property
    def title(self) -> str:
        return _("Run a command")

    def plan(self, user: User, arguments: Json) -> Plan:
        effects = self.effects_with(user, arguments.get("files", []))
        command = with_unix_lines(without_nul("command", arguments["command"]))
        look = Look("code", {"label": _("Command"), "code": command}, covers=("command",))
        return Plan(_(SUMMARY), effects, look, arguments | {"command": command})

    def run(self, context: ToolContext, arguments: Json) -> Result:
        return self.execute(context, jail.Job(arguments["command"]), arguments.get("files", []))


class RunScript(CommandTool):
    """The name that skills list. A chat puts `chat.skill_scripts.RunSkillScript` in its place, which knows skills."""

    ref, name = "built-in:run_script", "run_script"
    description = (
        "Run a script that is bundled with an active skill, in a sandbox with no network. "
        "It starts in a folder that holds only the workspace files named in files, and files left there are saved "
        "to the workspace. The skill's own files are read-only in /skill."
    )
    parameters = {
        "type": "object",
        "properties": {
            "path": {
                "title": gettext_noop("Script"),
                "type": "string",
                "description": "Such as scripts/sum.py",
                "maxLength": 1000,
            },
            "arguments": {
                "title": gettext_noop("Arguments"),
                "description": "Each word of its command line, with no shell quoting",
                "type": "array",
                "items": {"type": "string", "maxLength": 20_000},
                "maxItems": 200,
            },
            "files": FILES,
            "skill": {
                "title": gettext_noop("Skill"),
                "type": "string",
                "description": "Needed only if two skills have this path",
            },
            "digest": {
                "title": gettext_noop("Fingerprint of the skill's files"),
                "type": "string",
                "description": "Leave this out",
            },
        },
        "required": ["path"],
        "additionalProperties": False,
    }

    @property
    def title(self) -> str:
        return _("Run a script")

    def plan(self, user: User, arguments: Json) -> Plan:
        self._refuse()

    def run(self, context: ToolContext, arguments: Json) -> Result:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise ToolError("No active skill both has scripts and lists run_script.")


TOOLS: list[Tool] = [run_python, RunShell(), RunScript()]


def runs_scripts(skill: SkillFile, tools: Iterable[Tool]) -> bool:
    """Whether a skill that lists these tools may run its scripts. A user's own tool of the same name grants nothing."""
    granted = any(each.ref in (RunShell.ref, RunScript.ref) for each in tools)
    return granted and RunScript.name not in map(tool_key, skill.disallowed_tools)
