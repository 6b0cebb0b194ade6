"""When schedules are due, and what the sweep does then."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from django.core.exceptions import ValidationError

from skillhub.accounts.models import Notification, User
from skillhub.chat import actions as chats
from skillhub.chat import decisions
from skillhub.chat.models import Chat, ToolCall
from skillhub.connectors.models import ChatModel
from skillhub.library import access as library
from skillhub.library.actions import set_enabled
from skillhub.people import actions as people
from skillhub.providers import Call
from skillhub.shortcuts import actions, progress, running, sweep
from skillhub.shortcuts.models import Run, Shortcut
from skillhub.shortcuts.schedules import Schedule
from skillhub.shortcuts.sweep import follow_zones, sweep_shortcuts
from tests.support.planting import answer

DAILY = {"repeat": "daily", "time": "09:00"}
NIGHTLY = {"repeat": "daily", "time": "02:30"}
# Each: the zone, the schedule, a moment, and the runs that follow it, in UTC.
CASES = {
    "a skipped time": ("Europe/Berlin", NIGHTLY, "2030-03-29T12:00", "03-30T01:30 03-31T01:30 04-01T00:30"),
    "a repeated time": ("Europe/Berlin", NIGHTLY, "2030-10-26T12:00", "10-27T00:30 10-28T01:30"),
    "inside the repeated hour": ("Europe/Berlin", NIGHTLY, "2030-10-27T01:10", "10-28T01:30"),
    "hourly, as clocks go back": (
        "Europe/Berlin",
        {"repeat": "hourly", "minute": 30},
        "2030-10-27T00:00",
        "10-27T00:30 10-27T01:30 10-27T02:30",
    ),
    "hourly in Nepal": ("Asia/Kathmandu", {"repeat": "hourly", "minute": 0}, "2030-01-01T00:15", "01-01T01:15"),
    "Monday is the user's": (
        "Pacific/Auckland",
        {"repeat": "weekdays", "time": "07:00"},
        "2030-06-06T12:00",
        "06-06T19:00 06-09T19:00",
    ),
    "two days a week": (
        "UTC",
        {"repeat": "weekly", "weekdays": [7, 3], "time": "00:00"},
        "2030-06-05T00:00",
        "06-09T00:00 06-12T00:00",
    ),
    "the 31st": (
        "UTC",
        {"repeat": "monthly", "day": 31, "time": "09:00"},
        "2032-01-31T09:00",
        "02-29T09:00 03-31T09:00 04-30T09:00",
    ),
}


@pytest.mark.parametrize(("zone", "schedule", "after", "expected"), CASES.values(), ids=list(CASES))
def test_the_next_runs(zone, schedule, after, expected):
    moment = datetime.fromisoformat(f"{after}Z")
    for each in expected.split():
        moment = Schedule(**schedule).checked().next_after(moment, zone)
        assert f"{moment:%m-%dT%H:%M}" == each


@pytest.mark.parametrize("zone", ["America/New_York", "America/Santiago", "America/Nuuk", "Australia/Lord_Howe"])
def test_a_daily_schedule_runs_once_for_each_day_of_a_year(zone):
    chance = random.Random(zone)
    for hour in (23, 0, 1, 2):
        schedule = Schedule(repeat="daily", time=f"{hour:02}:{chance.randrange(60):02}")
        runs = [schedule.next_after(datetime(2030, 1, 1, tzinfo=UTC), zone)]
        for _ in range(365):  # The sweep comes a little after each.
            runs.append(schedule.next_after(runs[-1] + timedelta(seconds=chance.randrange(7200)), zone))
        assert all(timedelta(hours=23) <= later - each <= timedelta(hours=25) for each, later in pairwise(runs))
        assert sum(each.astimezone(ZoneInfo(zone)).time() != schedule.time for each in runs) <= 1


def told():
    return list(Notification.objects.order_by("pk").values_list("text", flat=True))


def states():
    return list(Run.objects.order_by("pk").values_list("state", flat=True))


def test_a_due_run_starts_once_and_tells_once_that_it_finished(make, clock):
    make(schedule=DAILY)
    sweep_shortcuts()
    clock("2020-03-02T09:00")
    read_by_another_process = Shortcut.objects.get()
    sweep_shortcuts()
    sweep._fire(read_by_another_process)
    answer(chat := Chat.objects.get(), "All quiet")
    also_read = Run.objects.get()
    sweep_shortcuts()
    progress._catch_up(also_read)
    assert (chat.title, states(), told()) == ("Brief", ["done"], ["“Brief” has finished."])
    assert Notification.objects.get().path == f"/chats/{chat.pk}"


def test_missed_runs_run_once(make, clock):
    make(schedule=DAILY)
    clock("2020-03-20T15:00")
    for _ in range(2):
        sweep_shortcuts()
    assert (Run.objects.get().was_late, f"{Shortcut.objects.get().next_at:%d %H}") == (True, "21 09")


def test_once_is_once_and_can_still_be_edited(make, clock):
    once = {"repeat": "once", "date": "2020-03-02", "time": "09:00"}
    shortcut = make(schedule=once)
    clock("2020-03-02T09:01")
    sweep_shortcuts()
    actions.change_shortcut(shortcut, actions.Definition("Renamed", "Hi", schedule=Schedule(**once)))
    assert (len(states()), shortcut.next_at) == (1, None)
    with pytest.raises(ValidationError, match="has passed"):
        make(schedule=once)


def test_a_run_that_needs_the_user_waits_and_none_piles_up_behind_it(ada, make, clock):
    set_enabled(library.by_command(ada, "location"), True, actor=ada)
    make("/location where?", schedule={"repeat": "hourly", "minute": 0})
    for hour in range(9, 14):
        clock(f"2020-03-02T{hour:02}:00")
        sweep_shortcuts()
        if hour == 9:
            answer(chat := Chat.objects.get(), "", Call("a", "location-get", "{}"))
        chats.rename(chat, f"Changed at {hour}")
    assert (states(), Run.objects.first().times, Chat.objects.count()) == (["waiting", "skipped"], 4, 1)
    assert told() == ["“Brief” waits for you.", "“Brief” is skipped until its last run has ended."]
    decisions.deny_call(ToolCall.objects.get())
    answer(chat, "", Call("b", "location-get", '{"precise": true}'))
    sweep_shortcuts()
    assert told()[2:] == ["“Brief” waits for you."]
    chats.delete_chat(chat)
    clock("2020-03-02T14:00")
    sweep_shortcuts()
    assert (states(), len(told())) == (["stopped", "skipped", "running"], 3)


def test_a_schedule_that_keeps_failing_is_paused_and_never_moves_to_another_model(make, clock):
    ChatModel.objects.create(name="cloud")
    make(schedule=DAILY, model=(local := ChatModel.objects.create(name="local")).pk)
    clock("2020-03-02T09:00")
    sweep_shortcuts()
    answer(Chat.objects.get(), "")
    local.delete()
    for day in range(3, 10):
        clock(f"2020-03-0{day}T09:00")
        sweep_shortcuts()
    assert (states(), Chat.objects.count(), Shortcut.objects.get().paused) == (["failed"] * 5, 1, True)
    first, second, *_, last = told()
    assert ("empty answer" in first, "model does not exist" in second, "is paused" in last) == (True, True, True)


def test_a_crash_in_one_leaves_no_chat_and_holds_up_no_other(make, clock, monkeypatch):
    make("Bad", "a", DAILY), make("Good", "b", DAILY)
    send = chats.send_message
    monkeypatch.setattr(running.chats, "send_message", lambda chat, text: send(chat, text) if text == "Good" else 1 / 0)
    clock("2020-03-02T09:00")
    sweep_shortcuts()
    assert (sorted(states()), Chat.objects.get().title) == (["failed", "running"], "b")


@pytest.mark.parametrize("undone", ["pause", "delete"])
def test_what_fell_due_while_paused_or_deleted_does_not_run(ada, make, clock, undone):
    path = make(schedule=DAILY).get_absolute_url()
    ada.client.post(f"{path}/{undone}")
    clock("2020-03-02T10:00")
    sweep_shortcuts()
    ada.client.post(f"{path}/{'resume' if undone == 'pause' else 'restore'}")
    sweep_shortcuts()
    assert (states(), f"{Shortcut.objects.get().next_at:%d %H}") == ([], "03 09")


def test_a_journey_neither_repeats_a_days_run_nor_fires_it_early(make, clock):
    make(schedule=DAILY)
    clock("2020-03-02T09:00")
    sweep_shortcuts()
    User.objects.update(time_zone="Asia/Tokyo")
    follow_zones()
    assert f"{Shortcut.objects.get().next_at:%d %H}" == "03 00"
    User.objects.update(time_zone="America/New_York")
    clock("2020-03-03T00:00")
    sweep_shortcuts()
    assert (len(states()), f"{Shortcut.objects.get().next_at:%d %H}") == (1, "03 14")


def test_a_removed_users_schedules_stop_and_stay_paused(ada, join, make, clock):
    make(schedule=DAILY)
    people.remove(ada, actor=(root := join("root", is_admin=True)))
    clock("2020-03-05T09:00")
    sweep_shortcuts()
    people.let_back_in(ada, actor=root)
    sweep_shortcuts()
    assert (states(), Shortcut.objects.get().paused) == ([], True)


def test_only_so_many_schedules_are_on(make, monkeypatch):
    monkeypatch.setattr(actions, "MAX_SCHEDULES", 1)
    first = make(schedule=DAILY)
    with pytest.raises(ValidationError, match="Pause one"):
        make(name="Second", schedule=DAILY)
    actions.set_paused(first, True)
    make(name="Second", schedule=DAILY)
    with pytest.raises(ValidationError, match="Pause one"):
        actions.set_paused(first, False)
