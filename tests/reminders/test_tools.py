import json
import uuid

import pytest

from skillhub.chat import actions as chats
from skillhub.library import actions as library
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.providers import Call
from skillhub.tools.base import ToolError
from skillhub.tools.reminders import TOOLS
from tests.support.planting import answer

PHONECLAW_STYLE = "---\nname: Nudge\ndescription: Reminds.\nallowed-tools:\n  - reminders-create\n---\nRemind."


def test_a_phoneclaw_call_is_resolved_before_it_is_confirmed(local):
    library.create_skill(PHONECLAW_STYLE, actor=local.user, enabled=True)
    permissions.grant(local.user, Kind.REMINDERS)
    chats.send_message(chat := chats.create_chat(actor=local.user), "/nudge now")
    given = {"title": "Send the file", "due": "今晚八点", "notes": "To Bo"}
    call = answer(chat, "", Call("a", "reminders-create", json.dumps(given))).calls.get()
    assert (call.state, call.arguments["due"]) == ("pending", "2027-03-10T20:00")
    assert "Wed 10 Mar 2027, 20:00" in local.client.get(f"/calls/{call.pk}").text


@pytest.mark.parametrize(("verb", "more"), [("complete", {}), ("update", {"new_title": "Tea"}), ("delete", {})])
def test_nothing_is_looked_up_before_the_permission(local, verb, more, django_capture_on_commit_callbacks):
    real = local.add() | more
    permissions.revoke(local.user, Kind.REMINDERS)
    library.create_skill(PHONECLAW_STYLE.replace("create", verb), actor=local.user, enabled=True)
    chats.send_message(chat := chats.create_chat(actor=local.user), "/nudge now")
    guesses = [real, real | {"title": "A guess"}]
    made = [Call(str(at), f"reminders-{verb}", json.dumps(each)) for at, each in enumerate(guesses)]
    calls = answer(chat, "", *made).calls.order_by("position")
    assert [(call.state, call.waits_for) for call in calls.all()] == [("pending", "connection")] * 2

    with django_capture_on_commit_callbacks(execute=True):
        permissions.grant(local.user, Kind.REMINDERS)
    right, wrong = calls.all()
    assert (right.state, right.waits_for) == ("pending", "approval")
    assert "No reminder has that id" in wrong.result


@pytest.mark.parametrize("words", ["every day at 8", "每天早上8点"])
def test_words_that_repeat_are_told_where_to_go(local, words):
    with pytest.raises(ToolError, match="how often as repeat"):
        local.plan("create", title="Tea", due=words)


def test_every_tool_needs_the_permission(ada):
    assert all(tool.need(ada) for tool in TOOLS)
    permissions.grant(ada, Kind.REMINDERS)
    assert not any(tool.need(ada) for tool in TOOLS)


@pytest.mark.parametrize(
    ("words", "pinned"),
    [
        ("8pm tonight", "2027-03-10T20:00"),
        ("3pm on May 3", "2027-05-03T15:00"),
        ("tomorrow", "2027-03-11"),
        ("in 2 hours", "2027-03-10T14:00"),
        ("in 1 minute", "2027-03-10T12:01:40+01:00"),
        ("2027-10-31T02:30+01:00", "2027-10-31T02:30+01:00"),
    ],
)
def test_the_words_become_a_real_time_that_stays_as_it_is(local, words, pinned):
    local.move_to("2027-03-10T12:00:40")
    arguments = local.plan("create", title="Tea", due=words).arguments
    assert arguments["due"] == pinned
    assert local.plan("create", **arguments).arguments == arguments


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"due": "2027-03-28T02:30"}, "the clocks go forward"),
        ({"due": "30 February"}, "no such date"),
        ({"due": "whenever"}, "whenever"),
        ({"due": "2026-03-11T09:00"}, "in the past"),
        ({"repeat": "daily"}, "needs a first time"),
        ({"title": " "}, "cannot be empty"),
    ],
)
def test_bad_input_names_its_cause_and_adds_nothing(local, given, cause):
    with pytest.raises(ToolError, match=cause):
        local.run("create", **{"title": "Tea"} | given)
    assert local.listed() == []


def test_one_call_adds_one_reminder_however_often_it_runs(agenda):
    call = uuid.uuid4()
    assert len({agenda.run("create", call, title="Tea; milk,\0 “hot”", due="3pm") for _ in range(2)}) == 1
    assert [each["title"] for each in agenda.listed()] == ["Tea; milk,\ufffd “hot”"]


def test_lists_are_filtered_and_say_when_they_are_cut(agenda):
    agenda.add("Someday")
    agenda.add("Rent", due="tomorrow", notes="Flat 4")
    agenda.add("Tea", due="3pm")
    agenda.run("complete", **agenda.add("Milk"))
    agenda.move_to("2027-03-10T16:00")
    asked = [{}, {"status": "overdue"}, {"status": "completed"}, {"period": "tomorrow"}, {"period": "2027-03-10"}]
    found = [[each["title"] for each in agenda.listed(**one)] for one in [*asked, {"query": "flat"}]]
    assert found == [["Tea", "Rent", "Someday"], ["Tea"], ["Milk"], ["Rent"], ["Tea"], ["Rent"]]
    assert agenda.run("list", limit=1).startswith("Incomplete")


def test_a_reminder_is_changed_and_deleted(agenda):
    it = agenda.add(due="3pm", notes="Ask", repeat="daily")
    agenda.run("update", **it, due="4pm", new_title="Call Cy", remove="notes")
    it["title"] = "Call Cy"
    assert agenda.listed() == [it | {"due": "Wed 10 Mar 2027, 16:00", "repeats": "FREQ=DAILY"}]
    agenda.run("update", **it, remove="due")
    assert agenda.listed() == [it]
    agenda.run("delete", **it)
    assert agenda.listed() == []


def test_a_wrong_title_or_someone_elses_id_finds_nothing(local, join):
    it, other = local.add(), join("bo")
    permissions.grant(other, Kind.REMINDERS)
    with pytest.raises(ToolError, match="No reminder has that id"):
        local.plan("delete", id=it["id"], title="Tea")
    with pytest.raises(ToolError, match="No reminder has that id"):
        local.tool("delete").checked_plan(other, it)


def test_only_a_server_counts_as_sending_data_out(local, dav):
    assert not any(tool.effects.sends_out for tool in TOOLS)  # Or a device skill would be warned of them.
    assert not local.plan("create", title="Tea").effects.sends_out
    dav.connect(local.user, "reminders")
    effects = local.plan("create", title="Tea").effects
    assert (effects.sends_out, effects.origin) == (True, dav.server.url)
