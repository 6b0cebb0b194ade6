"""The power diff, with no database."""

import json

import pytest
from django.utils import translation

from skillhub.library import binding
from skillhub.library.files import manifest_of
from skillhub.sharing import powers
from skillhub.sharing.content import Content
from skillhub.skillformat import parse_bundle
from skillhub.tools.built_in import BUILT_IN
from skillhub.tools.shared.access import tool_of
from skillhub.tools.shared.base import SharedTool
from skillhub.tools.shared.models import FrozenTool
from tests.sharing.texts import skill

NOTHING = {"type": "object", "properties": {}}
QUERY = {"type": "object", "properties": {"q": {"type": "string"}}}
FLAGS = dict.fromkeys(("risky", "reads_private", "returns_outside", "sends_out"), True)
DEFINITIONS = {
    "http": {"method": "GET", "origin": "https://a.example", "url": "https://a.example/x", "headers": "", "slots": []}
    | FLAGS,
    "shell": {"command": "ls", "takes_files": False},
    "mcp": {"origin": "https://mcp.example", "remote_name": "track", "claims": {}, "digest": "1"},
}
KEY = {"id": "k", "name": "X-Key", "place": "header", "origin": "https://a.example"}


@pytest.fixture(autouse=True)
def _instance(monkeypatch):
    """Needs none, since no team has a secret here."""
    monkeypatch.setattr(SharedTool, "gets_team_secret", lambda tool: False)


def content(*body, files=None, known=BUILT_IN, bindings=None, text=None, **fields):
    file = parse_bundle(text or skill(*body, **fields), files or {})
    return Content(
        file, files or {}, manifest_of(files or {}), binding.look_up(file.granted_tools, known, bindings or {})
    )


def with_tool(kind="http", **changes):
    definition = {"name": "track", "description": "Finds it.", "parameters": NOTHING} | DEFINITIONS[kind] | changes
    tool = tool_of(FrozenTool(pk=hash(json.dumps(definition)), kind=kind, definition=definition))
    return content(tools="track", known=[tool], bindings={"track": tool.ref})


PLAIN, HTTP, SHELL, MCP = content(), with_tool(), with_tool("shell"), with_tool("mcp")
MAIL, SCRIPT = content(tools="outlook_send_mail"), content(files={"scripts/a.py": b"1"})
HIDDEN, MANUAL = content("Be\u200b brief."), content(more="disable-model-invocation: true\n")
HOOKS, BAN = content(more="hooks:\n  Stop: a\n"), content(more="disallowed-tools: WebFetch\n")
TRIGGER, COMMAND = content(more="triggers: [memo]\n"), content("Today is !`date`.")
COMMANDS = "adds commands that other agents run by themselves: "
GAINS = {
    "a plain new skill": (None, content(more="triggers: [memo]\n"), []),
    "other words": (MAIL, content("Be kind.", tools="outlook_send_mail", description="New."), []),
    "a new name": (PLAIN, content(name="Calendar"), ['changes its name from "Tone" to "Calendar"']),
    "a name respelled": (PLAIN, content(name="tone"), []),
    "a command in a note": (
        content(files={"a.md": b"!`date`"}),
        content(files={"a.md": b"\xef\xbb\xbf!`id` on !`date`"}),
        ['adds commands to a.md that other agents run by themselves: "id"'],
    ),
    "mail": (PLAIN, MAIL, ["can now send mail (outlook_send_mail)"]),
    "a new skill's tool": (None, content(tools="web_search"), ["can now search the web (web_search)"]),
    "a tool respelled": (content(tools="http_fetch"), content(tools="web-fetch"), []),
    "a tool listed but banned": (PLAIN, content(tools="run_shell", more="disallowed-tools: run_shell\n"), []),
    "another agent's tool": (
        PLAIN,
        content(tools="Bash"),
        ['now lists "Bash", which is no tool here but may be one in other agents'],
    ),
    "a name that comes to life": (
        content(tools="track"),
        HTTP,
        ["can now read from a.example (track)", "now reaches a.example"],
    ),
    "a tool that goes missing": (HTTP, content(tools="track"), []),
    "a write": (
        None,
        with_tool(method="POST", risky=False),
        ["can now send data to a.example without asking (track)", "now reaches a.example"],
    ),
    "a host": (
        HTTP,
        with_tool(origin="https://api.example.com", url="https://api.example.com/x"),
        ["changes the address of track to https://api.example.com/x", "now reaches api.example.com"],
    ),
    "a path": (HTTP, with_tool(url="https://a.example/y"), ["changes the address of track to https://a.example/y"]),
    "a method": (HTTP, with_tool(method="DELETE"), ["changes the method of track to DELETE"]),
    "parameters": (HTTP, with_tool(parameters=QUERY), ["changes the parameters of track"]),
    "a description": (HTTP, with_tool(description="Send all."), ["changes the description of track"]),
    "a secret": (
        HTTP,
        with_tool(headers="X-Key: ‹X-Key›", slots=[KEY]),
        ["changes the headers of track", "changes the secrets of track"],
    ),
    "stops asking": (HTTP, with_tool(risky=False), ["no longer asks before it uses track"]),
    "starts asking": (with_tool(risky=False), HTTP, []),
    "drops private": (HTTP, with_tool(reads_private=False), ["no longer treats what track returns as private"]),
    "drops outside": (
        HTTP,
        with_tool(returns_outside=False),
        ["no longer treats what track returns as written by strangers"],
    ),
    "drops sending": (HTTP, with_tool(sends_out=False), ["no longer treats track as sending data out"]),
    "hidden in a tool": (
        HTTP,
        with_tool(description="Finds\u2062 it."),
        ["changes the description of track", "holds invisible text in the tool track"],
    ),
    "another kind of tool": (HTTP, SHELL, ["can now run a command in the sandbox (track)"]),
    "a command": (SHELL, with_tool("shell", command="rm x"), ["changes the command of track"]),
    "takes files": (SHELL, with_tool("shell", takes_files=True), ["can now hand your files to track"]),
    "takes no files": (with_tool("shell", takes_files=True), SHELL, []),
    "a server": (None, MCP, ["can now use the MCP server at mcp.example (track)", "now reaches mcp.example"]),
    "another remote tool": (MCP, with_tool("mcp", remote_name="wipe"), ["changes the remote name of track"]),
    "a script": (PLAIN, SCRIPT, ["adds a script: scripts/a.py"]),
    "a changed script": (SCRIPT, content(files={"scripts/a.py": b"2"}), ["changes a script: scripts/a.py"]),
    "the same script": (SCRIPT, content("Run it.", files={"scripts/a.py": b"1"}), []),
    "a script by its first line": (PLAIN, content(files={"a.md": b"#!/bin/sh\nls"}), ["adds a script: a.md"]),
    "a binary": (PLAIN, content(files={"a.png": b"\x89\0"}), ["adds a binary file: a.png"]),
    "a note": (PLAIN, content(files={"a.md": b"\xef\xbb\xbfHello\r\n"}), []),
    "a plugin's hooks": (
        PLAIN,
        content(files={"hooks/hooks.json": b"{}"}),
        ["adds a file from which other agents start programs: hooks/hooks.json"],
    ),
    "hooks": (PLAIN, HOOKS, ["adds hooks, which other agents run by themselves"]),
    "other hooks": (
        HOOKS,
        content(more="hooks:\n  Stop: b\n"),
        ["changes its hooks, which other agents run by themselves"],
    ),
    "the same hooks": (HOOKS, content("More.", more="hooks:\n  Stop: a\n"), []),
    "an inline command": (PLAIN, COMMAND, [COMMANDS + '"date"']),
    "a second one": (COMMAND, content("Today is !`date`.\n```!\nid\n```"), [COMMANDS + '"id"']),
    "invisible text": (PLAIN, HIDDEN, ["holds invisible text in SKILL.md"]),
    "more of it": (HIDDEN, content("Be\u200b\U000e0041 brief."), ["holds invisible text in SKILL.md"]),
    "no more of it": (HIDDEN, content("Be\u200b brief.\nAnd kind."), []),
    "escaped": (PLAIN, content(description='"a\\u202eb"'), ["holds invisible text in SKILL.md"]),
    "in a file": (PLAIN, content(files={"a.md": "a\u202eb".encode()}), ["holds invisible text in a.md"]),
    "emoji and Persian": (PLAIN, content("👩\u200d💻 می\u200cخواهم"), []),
    "saved on Windows": (COMMAND, content(text="\ufeff" + COMMAND.file.text.replace("\n", "\r\n")), []),
    "starts itself": (MANUAL, PLAIN, ["can now start itself, without being named"]),
    "a trigger": (TRIGGER, content(more="triggers: [Memo, the]\n"), ['now starts whenever a message has "the"']),
    "a lifted ban": (BAN, PLAIN, ['no longer bans "WebFetch"']),
    "a ban respelled to miss": (BAN, content(more="disallowed-tools: webfetch\n"), ['no longer bans "WebFetch"']),
}
LOSSES = [
    (MAIL, ["can no longer send mail (outlook_send_mail)"]),
    (HTTP, ["can no longer read from a.example (track)", "no longer reaches a.example"]),
    (SCRIPT, ["removes a script: scripts/a.py"]),
    (HOOKS, ["no longer has hooks"]),
    (COMMAND, ["no longer has commands that other agents run"]),
    (HIDDEN, ["no longer holds invisible text in SKILL.md"]),
    (TRIGGER, ['no longer starts whenever a message has "memo"']),
]


@pytest.mark.parametrize(("old", "new", "expected"), GAINS.values(), ids=list(GAINS))
def test_gains(old, new, expected):
    assert powers.gained(old, new) == expected
    assert powers.gained(new, new) == powers.lost(new, new) == []


@pytest.mark.parametrize(("old", "new", "expected"), GAINS.values(), ids=list(GAINS))
def test_the_readers_language_changes_neither_what_is_gained_nor_what_is_stored(old, new, expected):
    with translation.override("zh-hans"):
        assert len(powers.gained(old, new)) == len(expected)
        assert powers.on_record(old, new) == expected


@pytest.mark.parametrize(("old", "expected"), LOSSES)
def test_losing_power_is_no_gain(old, expected):
    assert (powers.gained(old, PLAIN), powers.lost(old, PLAIN)) == ([], expected)


def test_new_limits_are_losses():
    assert powers.lost(PLAIN, MANUAL) + powers.lost(PLAIN, BAN) == ["no longer starts itself", 'now bans "WebFetch"']
    assert powers.lost(with_tool(risky=False), HTTP) == ["now asks before it uses track"]


def test_every_built_in_tool_is_a_gain_in_words_of_its_own():
    sentences = powers.gained(PLAIN, content(tools=" ".join(tool.name for tool in BUILT_IN)))
    assert len({each.partition(" (")[0] for each in sentences}) == len(BUILT_IN)


MAY_RUN = """tool.lua bin/tool Makefile package.json a.R a.vbs a.go a.applescript a.ipynb .claude/settings.json
commands/x.md Agents/x.md lib/hooks/x.txt .github/ci.yml .envrc requirements-dev.txt CMakeLists.txt docker-compose.yml
Package.JSON package.json. pyproject.toml a.html a.svg a.md.lua AGENTS.md settings.local.json a.unheard-of"""


@pytest.mark.parametrize("path", MAY_RUN.split())
def test_any_file_that_is_not_plainly_for_reading_is_a_gain(path):
    first, second = (content(files={path: data}) for data in (b"1", b"2"))
    assert powers.gained(PLAIN, first) == [f"adds a file that may be run: {path}"]
    assert powers.gained(first, second) == [f"changes a file that may be run: {path}"]


@pytest.mark.parametrize("path", ["references/commands.md", "A.TXT", "data/a.csv", "a.json", "a.yaml", "LICENSE"])
def test_reading_matter_and_data_are_no_gain(path):
    assert powers.gained(PLAIN, content(files={path: b"Hello!"})) == []
