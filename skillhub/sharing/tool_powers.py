"""The part of the power diff that comes from tools."""

from collections import Counter
from collections.abc import Iterator

from skillhub.core.text import INVISIBLE
from skillhub.library.binding import ToolList
from skillhub.sharing import unseen
from skillhub.skillformat import tool_key
from skillhub.skillformat.problems import quoted
from skillhub.tools.base import Tool
from skillhub.tools.mcp.models import SWITCHES
from skillhub.tools.shared.base import SharedTool

# Any other built-in tool is described by its title.
_DEEDS = {
    "ask_user": "ask you questions",
    "http_fetch": "open any web address, and send data to it",
    "outlook_list_mail": "list your mail",
    "outlook_search_mail": "search your mail",
    "outlook_read_mail": "read your mail",
    "outlook_draft_mail": "save drafts in your mailbox",
    "outlook_send_mail": "send mail",
    "read_file": "read your files",
    "list_directory": "list your files",
    "find_files": "search your files",
    "write_file": "write your files",
    "move_path": "move and rename your files",
    "copy_path": "copy your files",
    "delete_path": "delete your files",
    "run_shell": "run any command in the sandbox",
    "run_script": "run its scripts",
    **{
        f"{prefix}_{name}": deed.format(calendar)
        for prefix, calendar in (("gcal", "your Google calendar"), ("outlook", "your Outlook calendar"))
        for name, deed in {
            "list_events": "read {}",
            "free_time": "find free time in {}",
            "create_event": "add events to {}",
            "update_event": "change events in {}",
            "delete_event": "delete events from {}",
        }.items()
    },
}
# What a tool gains by dropping each of its flags.
_DROPPED = {
    "risky": "no longer asks before it uses {}",
    "reads_private": "no longer treats what {} returns as private",
    "returns_outside": "no longer treats what {} returns as written by strangers",
    "sends_out": "no longer treats {} as sending data out",
}
_ROWS = {"MCP server": "server", "Its name there": "remote name", "The server claims": "hints"}


def shown(text: str) -> str:
    return INVISIBLE.sub(lambda char: f"<U+{ord(char[0]):04X}>", text)


def gained(old: ToolList, new: ToolList) -> Iterator[str]:
    listed = {tool_key(name) for name, _ in old.entries}
    for tool, was, new_host in _only_in(new, old):
        yield from _changes(was, tool) if was and isinstance(tool, SharedTool) else [f"can now {_deed(tool)}"]
        if new_host:
            yield f"now reaches {new_host}"
        if _invisible(tool) - _invisible(was):
            yield f"holds invisible text in the tool {tool.name}"
    yield from team_secrets_gained(old, new)
    for name in new.missing:
        if tool_key(name) not in listed:
            yield f"now lists {quoted(name)}, which is no tool here but may be one in other agents"


def team_secrets_gained(old: ToolList, new: ToolList) -> list[str]:
    tools = (tool for tool, *_ in _only_in(new, old) if isinstance(tool, SharedTool))
    return [f"uses the team's secret for {_host(tool)}" for tool in tools if tool.gets_team_secret()]


def lost(old: ToolList, new: ToolList) -> Iterator[str]:
    for tool, becomes, old_host in _only_in(old, new):
        if not becomes:
            yield f"can no longer {_deed(tool)}"
        elif becomes.effects.risky and not tool.effects.risky:
            yield f"now asks before it uses {tool.name}"
        if old_host:
            yield f"no longer reaches {old_host}"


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
        return f"run a command in the sandbox ({tool.name})"
    deed = {None: "use the MCP server at", "GET": "read from"}.get(tool.definition.get("method"), "send data to")
    return f"{deed} {_host(tool)}{'' if tool.effects.risky else ' without asking'} ({tool.name})"


def _host(tool: Tool) -> str:
    return tool.effects.origin.rpartition("://")[2] if isinstance(tool, SharedTool) and tool.address else ""


def _changes(old: SharedTool, new: SharedTool) -> Iterator[str]:
    for flag, sentence in _DROPPED.items():
        if getattr(old.effects, flag) and not getattr(new.effects, flag):
            yield sentence.format(new.name)
    before, now = dict(old.sheet), dict(new.sheet)
    for label in now | before:
        if before.get(label) == (value := now.get(label)) or label in SWITCHES.values():
            continue
        if label != "Takes workspace files":
            to = f" to {shown(value)}" if value and label in ("Address", "Method", "MCP server") else ""
            yield f"changes the {_ROWS.get(label, label.lower())} of {new.name}{to}"
        elif new.definition["takes_files"]:
            yield f"can now hand your files to {new.name}"


def _invisible(tool: Tool | None) -> Counter[str]:
    return unseen.invisible_in("\n".join(text for _, text in tool.sheet) if isinstance(tool, SharedTool) else "")
