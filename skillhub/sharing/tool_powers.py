"""The part of the power diff that comes from tools."""

from collections import Counter
from collections.abc import Iterator

from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from skillhub.core.text import spelled_out
from skillhub.library.binding import ToolList
from skillhub.sharing import unseen
from skillhub.skillformat import tool_key
from skillhub.skillformat.problems import quoted
from skillhub.tools.base import Tool
from skillhub.tools.mcp.models import SWITCHES
from skillhub.tools.shared.base import SharedTool

# Any other built-in tool is described by its title.
_DEEDS = {
    "ask_user": gettext_lazy("ask you questions"),
    "http_fetch": gettext_lazy("open any web address, and send data to it"),
    "outlook_list_mail": gettext_lazy("list your mail"),
    "outlook_search_mail": gettext_lazy("search your mail"),
    "outlook_read_mail": gettext_lazy("read your mail"),
    "outlook_draft_mail": gettext_lazy("save drafts in your mailbox"),
    "outlook_send_mail": gettext_lazy("send mail"),
    "read_file": gettext_lazy("read your files"),
    "list_directory": gettext_lazy("list your files"),
    "find_files": gettext_lazy("search your files"),
    "write_file": gettext_lazy("write your files"),
    "move_path": gettext_lazy("move and rename your files"),
    "copy_path": gettext_lazy("copy your files"),
    "delete_path": gettext_lazy("delete your files"),
    "run_shell": gettext_lazy("run any command in the sandbox"),
    "run_script": gettext_lazy("run its scripts"),
    "gcal_list_events": gettext_lazy("read your Google calendar"),
    "gcal_free_time": gettext_lazy("find free time in your Google calendar"),
    "gcal_create_event": gettext_lazy("add events to your Google calendar"),
    "gcal_update_event": gettext_lazy("change events in your Google calendar"),
    "gcal_delete_event": gettext_lazy("delete events from your Google calendar"),
    "outlook_list_events": gettext_lazy("read your Outlook calendar"),
    "outlook_free_time": gettext_lazy("find free time in your Outlook calendar"),
    "outlook_create_event": gettext_lazy("add events to your Outlook calendar"),
    "outlook_update_event": gettext_lazy("change events in your Outlook calendar"),
    "outlook_delete_event": gettext_lazy("delete events from your Outlook calendar"),
}
# What a tool gains by dropping each of its flags.
_DROPPED = {
    "risky": gettext_lazy("no longer asks before it uses %(tool)s"),
    "reads_private": gettext_lazy("no longer treats what %(tool)s returns as private"),
    "returns_outside": gettext_lazy("no longer treats what %(tool)s returns as written by strangers"),
    "sends_out": gettext_lazy("no longer treats %(tool)s as sending data out"),
}
_ROWS = {
    "Name": pgettext_lazy("part of a tool", "name"),
    "Description": pgettext_lazy("part of a tool", "description"),
    "Method": pgettext_lazy("part of a tool", "method"),
    "Address": pgettext_lazy("part of a tool", "address"),
    "Headers": pgettext_lazy("part of a tool", "headers"),
    "Secrets": pgettext_lazy("part of a tool", "secrets"),
    "Parameters": pgettext_lazy("part of a tool", "parameters"),
    "Command": pgettext_lazy("part of a tool", "command"),
    "MCP server": pgettext_lazy("part of a tool", "server"),
    "Its name there": pgettext_lazy("part of a tool", "remote name"),
    "The server claims": pgettext_lazy("part of a tool", "hints"),
}


def gained(old: ToolList, new: ToolList) -> Iterator[str]:
    listed = {tool_key(name) for name, _tool in old.entries}
    for tool, was, new_host in _only_in(new, old):
        yield from (
            _changes(was, tool)
            if was and isinstance(tool, SharedTool)
            else [_("can now %(deed)s") % {"deed": _deed(tool)}]
        )
        if new_host:
            yield _("now reaches %(new_host)s") % {"new_host": new_host}
        if _invisible(tool) - _invisible(was):
            yield _("holds invisible text in the tool %(name)s") % {"name": tool.name}
    yield from team_secrets_gained(old, new)
    for name in new.missing:
        if tool_key(name) not in listed:
            yield _("now lists %(name)s, which is no tool here but may be one in other agents") % {"name": quoted(name)}


def team_secrets_gained(old: ToolList, new: ToolList) -> list[str]:
    tools = (tool for tool, _was, _new_host in _only_in(new, old) if isinstance(tool, SharedTool))
    return [
        _("uses the team's secret for %(host)s") % {"host": _host(tool)} for tool in tools if tool.gets_team_secret()
    ]


def lost(old: ToolList, new: ToolList) -> Iterator[str]:
    for tool, becomes, old_host in _only_in(old, new):
        if not becomes:
            yield _("can no longer %(deed)s") % {"deed": _deed(tool)}
        elif becomes.effects.risky and not tool.effects.risky:
            yield _("now asks before it uses %(name)s") % {"name": tool.name}
        if old_host:
            yield _("no longer reaches %(old_host)s") % {"old_host": old_host}


def _only_in(these: ToolList, those: ToolList) -> Iterator[tuple[Tool, SharedTool | None, str]]:
    """Each such tool, with the other definition of it if there is one, and its host if those never reach it."""
    by_key = {tool_key(name): tool for name, tool in those.found.items()}
    refs, hosts = set(those.bindings.values()), set(map(_host, by_key.values()))
    for name, tool in these.found.items():
        if tool.ref not in refs:
            other = by_key.get(tool_key(name))
            twin = other if isinstance(other, SharedTool) and type(other) is type(tool) else None
            yield tool, twin, "" if _host(tool) in hosts else _host(tool)


def _deed(tool: Tool) -> str:
    if not isinstance(tool, SharedTool):
        return f"{_DEEDS.get(tool.name) or tool.title[:1].lower() + tool.title[1:]} ({tool.name})"
    if tool.kind == "shell":
        return _("run a command in the sandbox (%(name)s)") % {"name": tool.name}
    deeds = {None: _("use the MCP server at %(host)s"), "GET": _("read from %(host)s")}
    deed = deeds.get(tool.definition.get("method"), _("send data to %(host)s")) % {"host": _host(tool)}
    return f"{deed if tool.effects.risky else _unasked(deed)} ({tool.name})"


def _unasked(deed: str) -> str:
    return _("%(deed)s without asking") % {"deed": deed}


def _host(tool: Tool) -> str:
    return tool.effects.origin.rpartition("://")[2] if isinstance(tool, SharedTool) and tool.address else ""


def _changes(old: SharedTool, new: SharedTool) -> Iterator[str]:
    for flag, sentence in _DROPPED.items():
        if getattr(old.effects, flag) and not getattr(new.effects, flag):
            yield sentence % {"tool": new.name}
    with translation.override(None):  # Rows are told apart by their English labels.
        before, now = ({str(label): str(text) for label, text in tool.sheet} for tool in (old, new))
        switches = set(map(str, SWITCHES.values()))
    for label in now | before:
        if before.get(label) == (value := now.get(label)) or label in switches:
            continue
        names = {"part": _ROWS.get(label, label.lower()), "tool": new.name, "value": spelled_out(value or "")}
        if value and label in ("Address", "Method", "MCP server"):
            yield _("changes the %(part)s of %(tool)s to %(value)s") % names
        elif label != "Takes workspace files":
            yield _("changes the %(part)s of %(tool)s") % names
        elif new.definition["takes_files"]:
            yield _("can now hand your files to %(name)s") % {"name": new.name}


def _invisible(tool: Tool | None) -> Counter[str]:
    return unseen.invisible_in("\n".join(text for _label, text in tool.sheet) if isinstance(tool, SharedTool) else "")
