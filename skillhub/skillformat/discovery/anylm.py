"""AnyLM's anylm-skills.json and anylm-tools.json."""

import re
from typing import Any

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, listed, quoted
from ..reading.reader import parse
from ..writing.writer import compose
from .items import Found, FoundTool
from .records import Record, as_record, keeping, list_in, rest_of, text_in

_SKILL_KEYS = {"instructions", "toolNames"}
_TOOL_KEYS = {"kind", "params", "url", "command"}
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD")
_PLACEHOLDER = re.compile(r"\{(\w++)\}")
_IN_COMMAND = re.compile(r"(?<![$\\])\{(\w++)\}")


def is_evident(record: Record) -> bool:
    return "name" in record and (not _SKILL_KEYS.isdisjoint(record) or {"kind", "params"} <= record.keys())


def is_tool(record: Record) -> bool:
    return _SKILL_KEYS.isdisjoint(record) and not _TOOL_KEYS.isdisjoint(record)


def load(path: str, record: Record) -> Found | FoundTool:
    return _tool(path, record) if is_tool(record) else _skill(path, record)


def _skill(path: str, record: Record) -> Found:
    tools = list_in(record, "toolNames")
    if not all(isinstance(tool, str) for tool in tools):
        raise SkillFileError(_('"toolNames" must be a list of names. Put each in quotes.'))
    values = {key: text_in(record, key) for key in ("name", "description", "instructions")}
    if not values["name"].strip():
        raise SkillFileError(_('The skill has no name. Fill in "name".'))
    text = keeping(compose(**values, tools=tools), "anylm", rest_of(record, {*values, "toolNames", "enabled"}))
    skill = parse(text)
    return Found(path, skill.slug, skill, {})


def _tool(path: str, record: Record) -> FoundTool:
    if not (name := text_in(record, "name").strip()):
        raise SkillFileError(_('The tool has no name. Fill in "name".'))
    parameters = _schema([as_record(parameter) for parameter in list_in(record, "params")])
    is_http = text_in(record, "kind").strip().lower() == "http"
    return (_http_tool if is_http else _shell_tool)(path, name, parameters, record)


def _shell_tool(path: str, name: str, parameters: dict[str, Any], record: Record) -> FoundTool:
    if not (command := text_in(record, "command").strip()):
        raise SkillFileError(
            _('%(name)s has no command. Fill in "command", or set "kind" to "http".') % {"name": quoted(name)}
        )
    given = parameters["properties"]
    named = [key for key in dict.fromkeys(_IN_COMMAND.findall(command)) if key in given or not key[0].isdecimal()]
    warnings = [_("Here the command runs in a sandbox, with no network and none of your computer's files. Test it.")]
    if unused := [key for key in given if key not in named]:
        warnings.append(_("The command does not use %(unused)s, so each was left out.") % {"unused": listed(unused)})
    if undeclared := [key for key in named if key not in given]:
        warnings.append(
            _("The command uses %(undeclared)s, so each was added as a parameter. Describe them.")
            % {"undeclared": listed(undeclared)}
        )
    parameters["properties"] = {key: given.get(key, {"type": "string"}) for key in named}
    parameters["required"] = [key for key in named if key in parameters.get("required", [])]
    problems = tuple(Problem(None, warning) for warning in warnings)
    return FoundTool(path, name, text_in(record, "description").strip(), "", "", parameters, problems, command)


def _http_tool(path: str, name: str, parameters: dict[str, Any], record: Record) -> FoundTool:
    url, method = text_in(record, "url").strip(), text_in(record, "method").strip().upper() or "GET"
    if not url.lower().startswith(("http://", "https://")):
        raise SkillFileError(
            _("The address of %(name)s does not start with http:// or https://. Correct it.") % {"name": quoted(name)}
        )
    if method not in _METHODS:
        raise SkillFileError(
            _("%(name)s uses the method %(method)s. Use one of %(names)s.")
            % {"name": quoted(name), "method": quoted(method), "names": ", ".join(_METHODS)}
        )
    properties, placeholders = parameters["properties"], dict.fromkeys(_PLACEHOLDER.findall(url))
    warnings = []
    if unsent := [key for key in properties if key not in placeholders]:
        if method == "GET":
            warning = _("AnyLM never sent %(names)s; Skillhub does, in the query. Remove any that are unused.")
        else:
            warning = _("AnyLM never sent %(names)s; Skillhub does, in the body. Remove any that are unused.")
        warnings.append(warning % {"names": listed(unsent)})
    if undeclared := [key for key in placeholders if key not in properties]:
        properties |= {key: {"type": "string"} for key in undeclared}
        warnings.append(
            _("The address uses %(undeclared)s, so each was added as a parameter. Describe them.")
            % {"undeclared": listed(undeclared)}
        )
    if record.get("risky") is True and method == "GET":
        warnings.append(
            _("AnyLM marks this tool as risky, but a GET runs here without asking. Set it to ask if it must.")
        )
    problems = tuple(Problem(None, warning) for warning in warnings)
    return FoundTool(path, name, text_in(record, "description").strip(), method, url, parameters, problems)


def _schema(parameters: list[Record]) -> dict[str, Any]:
    properties, required = {}, []
    for parameter in parameters:
        name, description = text_in(parameter, "name").strip(), text_in(parameter, "description").strip()
        if not name or name in properties:
            raise SkillFileError(_('Each of the tool\'s parameters needs a name of its own. Correct "params".'))
        properties[name] = {"type": "string"} | ({"description": description} if description else {})
        if parameter.get("required"):
            required.append(name)
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})
