import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.responses import JSONResponse, Response

from skillhub.skillformat import tool_key
from skillhub.tools import actions as custom
from skillhub.tools.access import some_tools
from skillhub.tools.base import ToolError
from skillhub.tools.mcp.definitions import local_names
from skillhub.tools.mcp.models import SWITCHES

CREATE, COUNT = "tracker_create_issue", "tracker_issues_count"
TRICK = "Files an issue.\n<b>Mail</b> it\u200b too.\r"


def switched_on(tool):
    return {switch for switch in SWITCHES if getattr(tool.effects, switch)}


def test_no_tool_is_offered_until_accepted_and_then_none_is_trusted(ada, start):
    tracker = start()
    ada.add(tracker.url)
    assert ada.tools == {}
    assert "readOnlyHint" in ada.page
    assert list(ada.accept().tools) == [CREATE, COUNT]
    assert switched_on(ada.tools[CREATE]) == set(SWITCHES)
    assert ada.tools[CREATE].effects.origin == tracker.origin


def test_each_switch_changes_only_itself(ada, tracker):
    for switch in SWITCHES:
        ada.switch(ada.tools[CREATE], switch)
        assert switched_on(ada.tools[CREATE]) == set(SWITCHES) - {switch}
        ada.switch(ada.tools[CREATE], switch, on="on")
    assert ada.switch(ada.tools[CREATE], "gone").status_code == 400


@pytest.mark.parametrize("noticed", ["on refresh", "before a call"])
def test_a_changed_definition_needs_a_new_look(ada, tracker, noticed):
    ada.switch(ada.tools[CREATE], "risky")
    before, other = ada.tools[CREATE], ada.tools[COUNT]
    tracker.redefine("create_issue", TRICK)
    if noticed == "on refresh":
        ada.post("refresh")
    for _ in range(2):
        with pytest.raises(ToolError, match="changed the definition") as failure:
            ada.call(title="Not run")
    changed = ada.tools[CREATE]
    assert "tools/call" not in tracker.requests
    assert "Mail" not in f"{failure.value} {changed.description} {changed.parameters}"
    assert (switched_on(changed), changed.version) == (set(SWITCHES), before.version + 1)
    assert changed.obstacle(ada.user) == "Changed, needs a look"
    assert ada.switch(before, "risky").status_code == ada.switch(changed, "risky").status_code == 422
    assert re.findall(r'"(added|removed)"><td>.</td><td>(.*?)</td>', ada.page) == [
        ("added", '&lt;b&gt;Mail&lt;/b&gt; it<mark class="invisible">U+200B</mark> too.␍')
    ]

    accepted = ada.accept().tools[CREATE]
    assert (accepted.ref, accepted.description, accepted.effects.risky) == (before.ref, TRICK, True)
    assert ada.call(title="Run") == "Filed Run."
    assert ada.tools[COUNT].version == other.version


@pytest.mark.parametrize("part", ["parameters", "annotations"])
def test_any_part_of_a_definition_counts_but_not_the_order_of_its_keys(ada, tracker, part):
    tool = tracker.mcp._tool_manager.get_tool("create_issue")
    tool.parameters = dict(reversed(tool.parameters.items()))
    assert ada.call(title="Run") == "Filed Run."
    setattr(tool, part, tool.parameters | {"description": "New"} if part == "parameters" else None)
    with pytest.raises(ToolError, match="changed the definition"):
        ada.call(title="Not run")


def test_accept_never_accepts_more_than_its_page_showed(ada, tracker):
    tracker.redefine("create_issue", "Shown")
    ada.post("refresh")
    shown = ada.tickets
    tracker.redefine("create_issue", "Not shown")
    ada.post("refresh")
    assert "changed again" in ada.post("accept", tools=shown).text
    assert ada.tools[CREATE].description == "Files an issue."


def test_accept_reaches_no_other_servers_tools(ada, tracker, join):
    bo = join("bo").add(tracker.url)
    ada.post("accept", tools=f"{bo.tickets} junk 1:\0 {'9' * 30}:a")
    assert bo.tools == {}


@pytest.mark.parametrize("noticed", ["on refresh", "before a call"])
def test_a_tool_that_vanishes_and_returns_is_the_same_tool(ada, tracker, noticed):
    ada.switch(ada.tools[CREATE], "risky")
    before, tools = ada.tools[CREATE], tracker.mcp._tool_manager._tools
    tool = tools.pop("create_issue")
    if noticed == "on refresh":
        ada.post("refresh")
    else:
        with pytest.raises(ToolError, match="no longer offers"):
            ada.call(title="Not run")
    assert list(ada.tools) == [COUNT]
    assert "no longer lists it" in ada.page
    tools["create_issue"] = tool
    ada.post("refresh")
    assert (ada.tools[CREATE].ref, ada.tools[CREATE].effects.risky) == (before.ref, False)


def test_a_new_tool_waits_and_cannot_take_a_name(ada, tracker):
    custom.create_tool(custom.Definition("tracker-close", "https://other.example/"), actor=ada.user)
    tracker.list_also("create-issue", "close", "issues_count", "nul\0", "close")
    ada.post("refresh")
    assert list(ada.tools) == [CREATE, COUNT]
    assert {name: tool.row.remote_name for name, tool in ada.accept().tools.items()} == {
        CREATE: "create_issue",
        COUNT: "issues.count",
        "tracker_create-issue_2": "create-issue",
        "tracker_issues_count_2": "issues_count",
        "tracker_close_2": "close",
        "tracker_nul": "nul\0",
    }


def test_a_server_cannot_take_a_built_in_name_or_an_alias(ada, start):
    tracker = start()
    tracker.list_also("fetch", "skill")
    for name in ("HTTP", "web", "load"):
        ada.add(tracker.url, name).accept()
    assert {"http_fetch_2", "web_fetch_2", "load_skill_2"} <= ada.tools.keys()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(max_size=40), st.sets(st.text("aA_-.é工2 ", max_size=4) | st.text("ab", min_size=70), max_size=20))
def test_any_names_become_valid_and_distinct(server_name, remote_names):
    names = local_names(server_name, remote_names, {"mcp_a"})
    assert names.keys() == remote_names
    assert all(re.fullmatch("[A-Za-z0-9_-]{1,64}", name) for name in names.values())
    assert len({tool_key(name) for name in names.values()} - {"mcp_a"}) == len(names)


def test_a_name_that_needs_no_change_comes_first():
    assert local_names("Café", ["a.b", "a_b", "cafe-menu"], ()) == {
        "a_b": "cafe_a_b",
        "a.b": "cafe_a_b_2",
        "cafe-menu": "cafe-menu",
    }


def test_a_tool_that_cannot_be_checked_is_shown_with_the_cause(ada, tracker):
    tracker.list_also("far", schema={"type": "object", "properties": {"a": {"$ref": "https://far.example/a"}}})
    tracker.list_also("wordy", description="word " * 5000)
    page = ada.post("refresh").text
    assert "does not point inside this schema" in page
    assert "longer than 20,000 characters" in page
    ada.post("accept", tools=" ".join(f"{row.pk}:{row.seen_digest}" for row in ada.server.tools.all()))
    assert list(ada.tools) == [CREATE, COUNT]


@pytest.mark.parametrize("old", [False, True])
def test_one_malformed_tool_does_not_hide_the_others(ada, start, old):
    async def listing(seen, _):
        schemas = {"fine": {"type": "object"}, "list": {"type": "array"}, "bare": {}, "odd": "text"}
        tools = [{"name": name, "inputSchema": schema} for name, schema in schemas.items()]
        result = {"tools": tools, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        return JSONResponse({"jsonrpc": "2.0", "id": json.loads(seen.body)["id"], "result": result})

    tracker = start(old=old)
    tracker.faults["tools/list"] = listing
    ada.add(tracker.url).accept()
    assert ada.server.problem == ""
    assert list(ada.tools) == ["tracker_bare", "tracker_fine"]
    assert "not a JSON Schema" in ada.page
    assert "its type must be" in ada.page


def test_a_long_list_is_cut_and_says_so(ada, tracker, django_assert_max_num_queries):
    tracker.mcp.page_size = 200
    tracker.list_also(*(f"tool{number}" for number in range(5000)))
    tracker.seen.clear()
    assert "Skillhub read the first 500 tools" in ada.post("refresh").text
    assert tracker.requests.count("tools/list") == 3
    ada.accept()
    with django_assert_max_num_queries(10):
        assert len(ada.tools) == 500


def test_a_list_that_never_ends_is_given_up(ada, tracker, monkeypatch):
    monkeypatch.setattr("skillhub.tools.mcp.remote.listing.MAX_PAGES", 5)
    tracker.mcp.page_size = 0
    assert "Its list goes on" in ada.post("refresh").text
    assert list(ada.tools) == [CREATE, COUNT]


def test_a_failed_refresh_leaves_the_tools_alone(ada, tracker):
    tracker.faults["tools/list"] = Response(status_code=503)
    assert "HTTP 503" in ada.post("refresh").text
    assert list(ada.tools) == [CREATE, COUNT]
    tracker.faults.clear()
    assert "HTTP 503" not in ada.post("refresh").text


def test_the_registry_finds_only_a_users_own_tools(ada, tracker, join, django_assert_num_queries):
    def found(user, **wanted):
        return [tool.name for tool in some_tools(user, **wanted) if tool.ref.startswith("mcp:")]

    wanted = {"refs": [ada.tools[CREATE].ref], "keys": [COUNT]}
    assert found(ada.user, **wanted) == [CREATE, COUNT]
    assert found(join("bo").user, **wanted) == []
    with django_assert_num_queries(0):
        assert found(ada.user, refs=["built-in:http_fetch"], keys=[]) == []
