"""From a file to days, without the database or a child process."""

import io
import random
from datetime import date
from zoneinfo import ZoneInfo

import pytest

from skillhub.personal.health import problems
from skillhub.personal.health.metrics import METRICS
from skillhub.personal.health.reading import apple, collector, opening
from skillhub.personal.health.reading.errors import Unreadable
from skillhub.personal.health.summing import merging
from skillhub.personal.health.summing.days import BY_RULE, Calendar
from tests.support.files import zipped
from tests.support.health import export, record, sleep, steps, when, workout


@pytest.fixture(autouse=True)
def _instance():
    """None is needed."""


def read(data, zone="UTC"):
    return opening.read(io.BytesIO(data.encode() if isinstance(data, str) else data), ZoneInfo(zone))


def rows(data, metric, zone="UTC"):
    pieces = [piece for piece, *_ in read(data, zone).pieces() if piece.series.metric == metric]
    periods = merging.periods(sorted(pieces, key=lambda piece: piece.period), [])
    found = BY_RULE[METRICS[metric].rule](periods, Calendar(ZoneInfo(zone)))
    assert {date.fromordinal(day).month for day in found} <= {3}
    return {date.fromordinal(day).day: row for day, row in found.items()}


def values(data, metric, zone="UTC"):
    return {day: round(row[0], 2) for day, row in rows(data, metric, zone).items()}


def test_each_hour_counts_one_device():
    data = export(
        steps(400, "09 08:00", "09 08:10"),
        steps(300, "09 08:40", "09 08:50"),
        steps(650, "09 08:02", "09 08:48", source="Watch"),
        steps(90, "09 12:00", source="Watch"),
        steps(90, "09 12:00", source="Watch"),
        steps(50, "09 20:00"),
        f"<Correlation>{steps(9999, '09 21:00')}</Correlation>",
    )
    assert values(data, "steps") == {9: 700 + 90 + 50}


@pytest.mark.parametrize(
    ("zone", "expected"),
    [
        ("UTC", {8: 1111}),
        ("Asia/Kathmandu", {8: 1001, 9: 110}),  # Midnight is 18:15 UTC.
        ("America/New_York", {7: 1000, 8: 111}),
    ],
)
def test_days_are_cut_in_the_users_zone_whatever_the_phones(zone, expected):
    times = {1000: "08 06:59", 1: "08 20:14", 10: "08 20:15", 100: "09 01:59"}
    assert values(export(*(steps(n, at, offset="+0200") for n, at in times.items())), "steps", zone) == expected


def test_a_walk_across_midnight_is_shared():
    assert values(export(steps(600, "08 23:40", "09 00:10")), "steps") == {8: 400, 9: 200}


def test_the_order_of_records_does_not_matter():
    rng = random.Random(1)
    records = [steps(n, f"{n % 30 + 1:02} {rng.randrange(24):02}:{rng.randrange(60):02}") for n in range(3000)]
    expected = {day: sum(range(day - 1, 3000, 30)) for day in range(1, 31)}
    assert values(export(*records), "steps") == expected
    assert values(export(*sorted(records, key=lambda each: each.partition("startDate")[2])), "steps") == expected


def test_units_are_converted_and_each_metric_has_its_rule():
    data = export(
        record("DistanceWalkingRunning", 1, "mi", "09 08:00"),
        record("DistanceWalkingRunning", 500, "m", "09 09:00"),
        record("ActiveEnergyBurned", 418.4, "kJ", "09 08:00"),
        record("ActiveEnergyBurned", 20, "Cal", "09 09:00"),
        record("BodyMass", 154, "lb", "09 21:00"),
        record("BodyMass", 71, "kg", "09 07:00"),
        *(
            record("HeartRate", bpm, "count/min", f"09 {at}")
            for bpm, at in [(60, "08:00"), (70, "08:01"), (110, "18:00")]
        ),
    )
    assert [values(data, metric) for metric in ("distance", "active_energy", "weight")] == [
        {9: 2.11},
        {9: 120},
        {9: 69.85},
    ]
    assert rows(data, "heart_rate") == {9: [80, 60, 110]}


def test_sleep_is_the_union_of_what_was_asleep_and_belongs_to_the_morning():
    data = export(
        sleep("InBed", "08 22:00", "09 07:30", "Phone"),
        sleep("AsleepCore", "08 22:30", "08 23:30"),
        sleep("Awake", "08 23:30", "09 00:30"),
        sleep("AsleepDeep", "09 00:30", "09 02:00"),
        sleep("AsleepREM", "09 02:00", "09 06:00"),
        sleep("Asleep", "09 01:00", "09 07:00", "App"),
        sleep("AsleepUnspecified", "09 14:00", "09 14:20"),
        sleep("Asleep", "09 20:00", "09 22:00"),
    )
    assert rows(data, "sleep") == {9: [60 + 390 + 20, 90, 240, 60], 10: [120]}
    assert values(data, "in_bed") == {9: 570}


def test_old_and_new_workouts_and_one_that_two_apps_recorded():
    kind = 'type="HKQuantityTypeIdentifier'
    twice = 'startDate="2020-03-09 07:00:00 +0000" ' * 2
    inside = f'<WorkoutStatistics {kind}DistanceCycling" {twice} sum="10" unit="mi"/>'
    inside += f'<WorkoutActivity><WorkoutStatistics {kind}DistanceCycling" sum="1" unit="mi"/></WorkoutActivity>'
    old = 'totalDistance="5" totalDistanceUnit="km" totalEnergyBurned="300" totalEnergyBurnedUnit="kcal"'
    data = export(
        workout("Cycling", 42, "09 06:59", source="App"),
        workout("Cycling", 40, "09 07:00", inside=inside),
        workout("CrossCountrySkiing", 30, "09 07:41", old),
    )
    assert rows(data, "workout") == {
        9: [70, [["07:00", "cycling", 40, 16.09344, None], ["07:41", "cross country skiing", 30, 5, 300]]]
    }


def test_the_faults_of_real_exports_are_survived_wherever_a_read_ends(monkeypatch):
    monkeypatch.setattr(apple, "HEAD_BYTES", 173)
    inside = f'<WorkoutStatistics type="x" startDate="a" {when("09 07:00")}/>'
    elements = [
        each
        for n in range(1, 30)
        for each in (steps(n, "09 08:00", source="安\x0b"), workout("Yoga", 5, "09 07:00", inside=inside))
    ]
    data = export(*elements, '<Record type="Other"><MetadataEntry/></Record>', head="<!DOCTYPE x [<!ATTLIST a>\n>]>")
    archive = zipped({"a/export_cda.xml": b"<ClinicalDocument/>" * 9999, "a/σ».xml": data, "a/route.gpx": b"<gpx/>"})
    assert values(archive, "steps") == {9: sum(range(30))}


def test_an_impossible_sample_is_left_out_and_counted():
    odd = [
        steps("", "09 09:00"),
        steps(-1, "09 10:00"),
        steps("nan", "09 11:00"),
        steps(1, "09 12:00").replace("2020", "4001"),
    ]
    data = export(steps(5, "09 08:00"), *odd)
    assert (values(data, "steps"), read(data).skipped) == ({9: 5}, 4)


TABLES = {
    "long": "date,metric,value,unit\n2020-03-13,steps,8432,count\n2020-03-13,weight,72.5,kg\n2020-03-14,steps,,\n",
    "wide": "Date,Steps,Weight (kg),Mood\n2020-03-13,8432,72.5,fine\n2020-03-14,,,\n",
    "German": "\ufeffMy data;;\r\n\r\nDATE;Steps;Weight [KG]\r\n13.03.2020;8.432;72,5\r\n;;\r\n",
    "American": 'Day, Step count, weight_kg\n3/13/20 12:00 AM,"8,432",72.5\n',
    "tabs and words": "date\tsteps\tweight (g)\nFri, 13 Mar 2020\t8 432\t72500\n",
    "Chinese": "日期,步数,体重（斤）\n2020年3月13日,8432,145\n",
    "times": "date,metric,value,unit\n2020-03-13 0:00,steps,432,\n"
    "2020-03-14T01:00+02:00,steps,8000,\n2020-03-13 7:05 pm,weight,72.5,kg",
    "units in cells, and a total": "date,ｓｔｅｐｓ,weight\n2020-03-13,８４３２,72.5 kg\nTotal,8432,\n",
    "a repeated row": "date,steps,weight kg\n2020-03-13,8432,72.5\ndate,steps,weight kg\n2020-03-13,8432,72.5\n",
    "in a zip": zipped(
        {"Fit/2020-03-13.csv": "x", "Fit/Daily activity metrics.csv": "Date,Steps,Weight kg\n20200313,8432,72.5"}
    ),
}


@pytest.mark.parametrize("data", TABLES.values(), ids=list(TABLES))
def test_a_table_as_people_save_it(data):
    assert (values(data, "steps"), values(data, "weight")) == ({13: 8432}, {13: 72.5})


def test_google_fit():
    data = (
        "Date,Move Minutes count,Calories (kcal),Distance (m),Heart Points,Average heart rate (bpm),"
        "Max heart rate (bpm),Min heart rate (bpm),Step count,Average weight (kg),Sleep duration (ms)\n"
        "2020-03-09,45,2100.125,5120.5,9,71.5,130,52,7000,,27000000\n2020-03-10,,1600,,,,,,,,\n"
    )
    found = {metric: values(data, metric, "Pacific/Honolulu") for metric in METRICS}
    assert {metric: days for metric, days in found.items() if days} == {
        "steps": {9: 7000},
        "distance": {9: 5.12},
        "total_energy": {9: 2100.12, 10: 1600},
        "exercise": {9: 45},
        "heart_rate": {9: 71.5},
        "sleep": {9: 450},
    }
    assert (rows(data, "heart_rate")[9], list(read(data).ignored)) == ([71.5, 52, 130], ["Heart Points"])


def test_another_row_settles_what_one_leaves_open():
    data = "date;distance (km);sleep\n04/03/2020;1,250;7:30\n14/03/2020;2,5;\n"
    assert (values(data, "distance"), values(data, "sleep")) == ({4: 1.25, 14: 2.5}, {4: 450})


GOOD = export(steps(5, "09 08:00"), steps(6, "09 09:00"))
BROKEN = {
    "stops before its end": GOOD[:-30],
    "Line 8 of the export is damaged (not well-formed": GOOD.replace(b'value="6"', b"value=6"),
    "damaged (undefined entity": export(steps("&a;", "09 08:00"), head='<!DOCTYPE x [<!ENTITY a "1">]>'),
    "Line 7: “2020-03-32 08:00:00 +0000” is not a date": export(steps(5, "32 08:00")),
    "“furlong” is not a unit for distance": export(record("DistanceWalkingRunning", 1, "furlong", "09 08:00")),
    "zip is damaged": zipped({"export.xml": GOOD})[:-30],
    "holds neither": zipped({"a.txt": "Hello"}),
    "not an Apple Health export": b"<ClinicalDocument/>",
    "has no steps": export(),
    "is empty": b" \n",
    "not UTF-8": "date,steps\n".encode("utf-16"),
    "No heading": "a,b\n1,2\n",
    "Line 3: “2020-02-30” is not a date": "date,steps\n2020-02-28,1\n2020-02-30,1\n",
    "day or the month could be first": "date,steps\n01/02/2020,1\n",
    "thousands or a fraction": "date;distance (m)\n2020-03-01;1.234\n",
    "“many” is not a number": "date,steps\n2020-03-01,many\n",
    "weight needs a unit": "date,weight\n2020-03-01,150\n",
    "“72500 kg” is not a possible value": "date,weight (kg)\n2020-03-01,72500\n",
    "in the future": "date,steps\n2920-03-01,1\n",
    "Lines 2 and 3 give different totals": "date,steps\n2020-03-01,1\n2020-03-01,2\n",
    "more cells than the heading": "date,steps\n2020-03-01,8,432\n",
    "mean the same": "date,steps,Step count\n2020-03-01,1,2\n",
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_names_the_cause(cause):
    with pytest.raises(Unreadable) as refusal:
        read(BROKEN[cause])
    assert cause in problems.in_words(refusal.value.problem)


@pytest.mark.parametrize(("module", "limit"), [(opening, "MAX_INFLATED"), (collector, "MAX_NUMBERS")])
def test_limits(monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(Unreadable, match="too_"):
        read(zipped({"export.xml": GOOD}))


def test_damage_anywhere_is_refused_or_read_and_never_crashes():
    rng, refused = random.Random(2), 0
    for whole in [GOOD, zipped({"export.xml": GOOD}), TABLES["times"].encode(), TABLES["German"].encode()] * 150:
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.choice(b'\0\xff9"<,\r-\x0e')
        try:
            read(bytes(data))
        except Unreadable as refusal:
            refused += bool(problems.in_words(refusal.problem))
    assert 100 < refused < 600
