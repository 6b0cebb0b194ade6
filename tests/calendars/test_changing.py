from datetime import date, datetime

import pytest

from skillhub.tools.base import OutcomeUnknown, ToolError

at = datetime.fromisoformat
GUESTS = ["bo@example.com", "cy@example.com"]


@pytest.fixture
def review(server):
    event_id = server.add("Review", "2030-03-04T09:00Z", "2030-03-04T09:45Z", guests=GUESTS, notes="Agenda")
    return {"event_id": event_id, "title": "Review"}


@pytest.fixture
def standup(tools):
    """The second of three, with a change of the clocks before it."""
    tools.run("create_event", title="Standup", start="2030-03-25T09:00", repeat="weekly", repeat_count=3)
    return {"event_id": tools.listed("2030-04-01")[0]["id"], "title": "Standup"}


def weeks(tools):
    return [f"{event['title']} {event['when']}" for event in tools.listed("2030-03-01", "2030-04-30")]


@pytest.mark.parametrize(
    ("given", "start", "end"),
    [
        ({"start": "2030-03-05T15:30"}, at("2030-03-05T14:30Z"), at("2030-03-05T15:15Z")),
        ({"end": "2030-03-04T12:00"}, at("2030-03-04T09:00Z"), at("2030-03-04T11:00Z")),
        ({"start": "2030-03-04T18:00", "time_zone": "asia/tokyo"}, at("2030-03-04T09:00Z"), at("2030-03-04T09:45Z")),
        ({"start": "2030-03-07"}, at("2030-03-07T09:00Z"), at("2030-03-07T09:45Z")),
        ({"start": "2030-03-07", "end": "2030-03-08"}, date(2030, 3, 7), date(2030, 3, 8)),
    ],
)
def test_a_move_keeps_what_was_not_given_and_tells_the_guests(tools, server, review, given, start, end):
    tools.run("update_event", **review, **given, location="", new_title=None)
    assert (server.calendar(), server.told) == ([("Review", start, end)], GUESTS)
    assert tools.listed("2030-03-01", "2030-03-09")[0]["notes"] == "Agenda"


def test_an_all_day_event_can_get_a_time(tools, server):
    event_id = server.add("Fair", "2030-03-04", "2030-03-06")
    tools.run("update_event", event_id=event_id, title="fair ", start="2030-03-04T10:00")
    assert server.calendar() == [("Fair", at("2030-03-04T09:00Z"), at("2030-03-04T10:00Z"))]


def test_guests_who_stay_keep_their_answers(tools, server, review):
    tools.run(
        "update_event", **review, add_attendees="di@example.com, BO@example.com", remove_attendees="Cy@example.com"
    )
    assert server.answers(review["event_id"]) == {"bo@example.com": "accepted", "di@example.com": ""}


def test_texts_can_be_replaced_and_removed(tools, review):
    tools.run("update_event", **review, new_title="Retro", location="Room 2", clear="notes")
    [event] = tools.listed("2030-03-04")
    assert (event["title"], event["location"], event.get("notes")) == ("Retro", "Room 2", None)


@pytest.mark.parametrize(("verb", "more"), [("update_event", {"new_title": "X"}), ("delete_event", {})])
def test_a_card_with_another_events_title_does_nothing_and_learns_nothing(tools, server, review, verb, more):
    for step in (tools.run, tools.remarks):
        with pytest.raises(ToolError, match='not called "Lunch"') as raised:
            step(verb, **review | {"title": "Lunch"}, **more)
        assert "Review" not in str(raised.value)
    assert server.writes == []


@pytest.mark.parametrize("event_id", ["gone", "..", "../../sendMail", "a?b=c#d"])
def test_an_id_stays_one_piece_of_the_path(tools, server, event_id):
    with pytest.raises(ToolError, match=r"no event with that id|not an id"):
        tools.run("delete_event", event_id=event_id, title="Review")
    assert server.writes == []


def test_what_cannot_be_changed_says_why(tools, server, review):
    theirs = server.add("Talk", "2030-03-05T09:00Z", "2030-03-05T10:00Z", organiser="bo@example.com")
    for given, cause in [
        (review, "Say what should change"),
        (review | {"end": "2030-03-04T09:00"}, "later than the start"),
        (review | {"remove_attendees": "di@example.com"}, "not a guest"),
        (review | {"remove_attendees": GUESTS[0], "add_attendees": GUESTS[0]}, "both added and removed"),
        ({"event_id": theirs, "title": "Talk", "new_title": "Mine"}, "Someone else organises"),
    ]:
        with pytest.raises(ToolError, match=cause):
            tools.run("update_event", **given)
    assert server.writes == []


def test_an_online_meeting_keeps_its_link(outlook):
    event_id = outlook.server.add("Call", "2030-03-04T09:00Z", "2030-03-04T10:00Z", isOnlineMeeting=True)
    with pytest.raises(ToolError, match="remove its link"):
        outlook.run("update_event", event_id=event_id, title="Call", body="New")


def test_one_event_of_a_series_changes_alone(tools, standup):
    tools.run("update_event", **standup, start="2030-04-02T11:00")
    tools.run("delete_event", event_id=tools.listed("2030-04-08")[0]["id"], title="Standup")
    assert weeks(tools) == ["Standup Mon 25 Mar 2030, 09:00–10:00", "Standup Tue 2 Apr 2030, 11:00–12:00"]


def test_a_whole_series_gets_a_new_local_time_and_keeps_its_first_date(tools, standup):
    tools.run("update_event", **standup, scope="series", start="2030-04-01T00:30", end="2030-04-01T00:45")
    assert weeks(tools) == [f"Standup Mon {day} 2030, 00:30–00:45" for day in ("25 Mar", "1 Apr", "8 Apr")]


def test_a_series_is_not_moved_off_the_days_of_its_rule(tools, server, standup):
    for given, cause in [
        ({"start": "2030-04-02T09:00"}, "For other days"),
        ({"start": "2030-04-01", "end": "2030-04-02"}, "all day"),
        ({"start": "2030-03-31T22:00", "time_zone": "Pacific/Honolulu"}, "its own zone"),
    ]:
        with pytest.raises(ToolError, match=cause):
            tools.run("update_event", **standup, scope="series", **given)
    assert len(server.writes) == 1


def test_a_series_goes_only_if_the_card_said_so(tools, server, standup):
    [series_id] = server.events
    with pytest.raises(ToolError, match="whole series"):
        tools.run("delete_event", event_id=series_id, title="Standup")
    assert len(server.calendar()) == 3
    assert tools.run("delete_event", **standup, scope="series") == 'Deleted the whole series "Standup".'
    assert server.calendar() == []


def test_remarks_show_the_event_who_is_told_and_clashes_with_others_only(tools, server, review):
    server.add("Lunch", "2030-03-04T10:00Z", "2030-03-04T11:00Z")
    assert tools.remarks("update_event", **review, start="2030-03-04T10:30", clear="notes") == [
        "As it stands: “Review”, Mon 4 Mar 2030, 10:00–10:45.",
        "Its guests will be told: bo@example.com, cy@example.com.",
        "The notes that it has now will be lost.",
        "It will be on Mon 4 Mar 2030, 10:30–11:15.",
        "Clashes with “Lunch”, Mon 4 Mar 2030, 11:00–12:00.",
    ]


def test_remarks_tell_one_event_from_its_series(tools, standup):
    assert "other events of the series stay" in tools.remarks("delete_event", **standup)[1]
    assert "whole series, from Mon 25 Mar 2030" in tools.remarks("delete_event", **standup, scope="series")[1]


def test_a_delete_whose_reply_is_lost_is_done_once(tools, server, review):
    server.will_commit_then("drop")
    assert tools.run("delete_event", **review).startswith("Deleted")
    assert (server.calendar(), server.told) == ([], GUESTS)
    with pytest.raises(ToolError, match="may have been deleted"):
        tools.run("delete_event", **review)


def test_a_change_whose_reply_is_lost_is_not_sent_to_the_guests_again(tools, server, review):
    server.will_commit_then("drop")
    with pytest.raises(OutcomeUnknown):
        tools.run("update_event", **review, start="2030-03-04T11:00")
    assert server.told == GUESTS


def test_google_is_asked_to_refuse_a_change_to_a_newer_version(gcal):
    event_id = gcal.server.add("Review", "2030-03-04", "2030-03-05")
    gcal.server.will_fail(412, "conditionNotMet", on="PATCH")
    with pytest.raises(ToolError, match="at the same moment"):
        gcal.run("update_event", event_id=event_id, title="Review", new_title="Retro")
    assert gcal.server.writes[0].headers["If-Match"] == gcal.server.events[event_id]["etag"]
