from datetime import date, timedelta

import pytest
from django.template.loader import render_to_string

from skillhub.tools.base import ToolError
from skillhub.tools.health.questions import TOOLS
from tests.support.health import export, record, sleep, steps, upload, workout

WEEK = export(
    *(steps(count, f"{day} 08:00") for day, count in {"02": 500, "07": 9000, "09": 2000, "10": 1000}.items()),
    record("DistanceWalkingRunning", 2, "mi", "10 08:00"),
    record("BodyMass", 156, "lb", "01 07:00"),
    record("BodyMass", 154, "lb", "02 07:00"),
    record("HeartRate", 60, "count/min", "09 07:00"),
    record("HeartRate", 100, "count/min", "09 17:00"),
    sleep("AsleepDeep", "09 23:00", "10 06:30"),
    sleep("InBed", "08 23:00", "09 07:00"),
    workout("Running", 31.5, "09 07:00", 'totalDistance="3" totalDistanceUnit="mi"'),
)
ANSWERS = [
    ("steps", {"range": "today"}, ["Tue 2020-03-10", "Steps: 1,000.", "incomplete: the export was made at 09:30"]),
    ("steps", {"range": "yesterday", "days": 7}, ["Steps: 2,000."]),
    (
        "steps",
        {"range": "week"},
        ["12,000 in all, 4,000 a day", "Only 3 of the 7 days", "average was 500", "- Sat 2020-03-07: 9,000"],
    ),
    ("steps", {"range": "last_n_days", "days": 9}, ["12,500 in all"]),
    ("steps", {"start": "2020-03-08", "end": "2020-03-08"}, ["no data for this period", "9,000, on 2020-03-07"]),
    ("steps", {"start": "2020-03-02", "days": 6}, ["9,500 in all"]),
    ("steps", {"start": "2020-03-09", "end": "2020-12-31"}, ["2020-03-09 to 2020-03-10"]),
    ("distance", {"range": "today"}, ["2.00 mi"]),
    ("weight", {"range": "latest"}, ["Mon 2020-03-02", "154.0 lb"]),
    ("weight", {"days": 30}, ["down 2.0 lb from 156.0 lb"]),
    ("heart_rate", {"range": "recent"}, ["80 bpm on average (readings from 60 bpm to 100 bpm)"]),
    ("hrv", {"range": "latest"}, ["no data has been imported"]),
    ("sleep", {"range": "last_night"}, ["Sleep: 7 h 30 min (deep 7 h 30 min"]),
    ("sleep", {"range": "yesterday"}, ["Sleep: no data", "Time in bed: 8 h 0 min"]),
    ("workout", {"range": "recent"}, ["1 recorded (running 1)", "Mon 2020-03-09 07:00: running, 32 min, 3.00 mi"]),
    ("activity", {"range": "today"}, ["Steps: 1,000.", "Active energy: no data", "Workouts: no data for this"]),
]


def test_each_kind_of_question(ada, ask):
    upload(ada, WEEK)
    for metric, arguments, expected in ANSWERS:
        text = ask("health_query", metric=metric, **arguments).text
        assert [each for each in expected if each not in text] == [], text
    assert ask("health_activity_summary").text == ask("health_query", metric="activity", range="today").text
    report = ask("health_report", days=30)
    assert ("12,500 in all" in report.text, "Sleep: 7 h 30 min a night" in report.text) == (True, True)
    assert [chart["metric"] for chart in report.look.facts["charts"]] == ["steps", "sleep", "weight"]


def test_missing_days_are_never_zero_in_words_or_in_the_chart(ada, ask):
    with pytest.raises(ToolError, match="No health data has been imported"):
        ask("health_activity_summary")
    upload(ada, "date,steps\n2020-03-05,0\n2020-03-06,4000\n")
    result = ask("health_query", metric="steps", range="today")
    assert "reaches from 2020-03-05 to 2020-03-06" in result.text
    assert "Later days are unknown" in result.text
    assert [value for _, value in result.look.facts["charts"][0]["points"]] == [None, 0, 4000, None, None, None, None]
    html = render_to_string("cards/health.html", {"facts": result.look.facts})
    assert (html.count("<rect"), html.count("<td>No data</td>"), html.count("<td>0</td>")) == (1, 5, 1)
    assert ask("health_query", metric="steps", start="2019-01-01", end="2019-12-31").look is None


def test_years_stay_short(ada, ask):
    table = "".join(f"{date(2020, 3, 10) - timedelta(back)},1000,70\n" for back in range(3000))
    upload(ada, f"date,steps,weight (kg)\n{table}")
    year = ask("health_query", metric="steps", start="2019-01-01", end="2019-12-31")
    assert "365,000 in all" in year.text
    assert "- 2019-02: average 1,000, 28,000 in all (28 days)" in year.text
    for result in (year, ask("health_query", metric="weight", days=20_000), ask("health_report", days=3000)):
        assert len(result.text) < 2000
        assert all(len(chart["points"]) < 130 for chart in result.look.facts["charts"])
        assert "<svg" in render_to_string("cards/health.html", {"facts": result.look.facts})


def test_bad_ranges_name_the_cause(ada, ask):
    upload(ada, "date,steps\n2020-03-05,1\n")
    cases = {
        "is not a date": {"start": "2020-02-30"},
        "end is before start": {"start": "2020-03-05", "end": "2020-03-01"},
        "in the future": {"start": "9999-12-31", "days": 5},
        "before 1970": {"end": "0001-01-01"},
        "days": {"days": 0},
    }
    for cause, arguments in cases.items():
        with pytest.raises(ToolError, match=cause):
            ask("health_report", **arguments)


def test_the_tools_only_read_and_wait_for_the_permission(ada):
    for tool in TOOLS:
        effects = tool.effects
        assert (effects.reads_private, effects.risky, effects.sends_out) == (True, False, False)
        assert tool.need(ada).path == "/privacy/health/allow"
