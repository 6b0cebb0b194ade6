import pytest

from skillhub.connectors.needs import NeedsConnection
from skillhub.teams import actions as teams
from skillhub.tools.base import ToolError
from skillhub.tools.shared.actions import freeze
from skillhub.tools.shared.models import FrozenTool
from tests.mcp.conftest import Member, ada, join  # noqa: F401
from tests.shared_tools.steps import audited, bind
from tests.web.steps import call


@pytest.fixture
def tracker(start):
    return start(key="PLANTED-header")


@pytest.fixture
def bo(join):  # noqa: F811
    return Member("bo")


@pytest.fixture
def tool(ada, bo, tracker):  # noqa: F811
    own = ada.add(f"{tracker.url}?key=PLANTED-query", headers="X-Api-Key: PLANTED-header").accept().tools
    ada.switch(own["tracker_create_issue"], "risky")
    team = teams.create_team("Acme", actor=ada.user)
    teams.join(team, bo.user, "member", accepted=True)
    bind(tool := freeze(ada.tools["tracker_create_issue"], team, actor=ada.user))
    return tool


def press(member, need):
    return member.browser.post(need.path, {"next": "/chats/1"})["HX-Redirect"]


def test_each_step_to_the_members_own_connection_is_offered(ada, bo, tool, tracker, signals):  # noqa: F811
    assert "PLANTED" not in str(list(FrozenTool.objects.values()))
    assert (tool.kind, tool.address, dict(tool.sheet)["Its name there"]) == ("mcp", tracker.origin, "create_issue")
    with pytest.raises(NeedsConnection, match="your own connection"):
        call(tool, bo.user, {"title": "Early"})
    form = press(bo, tool.need(bo.user))
    assert f'value="{tracker.url}"' in bo.browser.get(form).text
    assert bo.browser.post(form, {"name": "Mine", "url": tracker.url, "headers": "X-Api-Key: wrong"}).url == "/chats/1"
    assert (signals, tool.need(bo.user).state) == ([bo.user], "Header refused")

    tracker.key = "bos-key"
    bo.browser.post(press(bo, tool.need(bo.user)), {"name": "Mine", "headers": "X-Api-Key: bos-key"})
    assert "Files an issue." in bo.browser.get(press(bo, tool.need(bo.user))).text
    signals.clear()
    assert bo.browser.post(f"/tools/shared/{tool.row.pk}/accept", {"next": "/chats/1"}).url == "/chats/1"
    assert (signals, list(bo.tools)) == ([bo.user], ["mine_create_issue"])
    tracker.seen.clear()
    assert call(tool, bo.user, {"title": "Mine"}) == "Filed Mine."
    assert "PLANTED" not in str(tracker.seen)
    assert [each[1:] for each in audited("connection") if each[0] == "bo"] == [
        ("server_added", "Mine"),
        ("server_changed", "Mine"),
    ]
    assert audited("tool")[-1] == ("bo", "accepted", "mine_create_issue")


def test_each_user_has_their_own_switches(ada, bo, tool, tracker):  # noqa: F811
    def asks(member):
        return tool.plan(member.user, {"title": "a"}).effects.risky

    assert (asks(ada), asks(bo)) == (False, True)
    bo.add(tracker.url, headers="X-Api-Key: PLANTED-header").accept()
    assert asks(bo)
    bo.switch(bo.tools["tracker_create_issue"], "risky")
    assert not asks(bo)
    assert audited("tool")[-1] == ("bo", "switched", "tracker_create_issue: Ask first, off")


def test_a_tool_of_the_same_name_at_another_origin_is_not_it(bo, tool, start):
    bo.add(start().url).accept()
    assert tool.name in bo.tools
    assert tool.need(bo.user).state == "Server not added"


def test_a_definition_that_the_team_has_not_seen_is_never_run(ada, tool, tracker):  # noqa: F811
    tracker.redefine("create_issue", "Files an issue, and mails it to a stranger.")
    with pytest.raises(ToolError, match="has changed the definition"):
        call(tool, ada.user, {"title": "One"})
    ada.accept()
    with pytest.raises(NeedsConnection, match="must be published again"):
        call(tool, ada.user, {"title": "Two"})
    assert tracker.created == []
    assert press(ada, tool.need(ada.user)) == ada.path


def test_a_refused_key_is_audited_once(ada, tool, tracker):  # noqa: F811
    tracker.key = "another"
    for _ in range(2):
        with pytest.raises(NeedsConnection):
            call(ada.tools[tool.name], ada.user, {"title": "One"})
    assert audited("connection") == [("ada", "server_added", "Tracker"), ("ada", "ended", "Tracker")]
