"""What the headings of a table mean."""

import re
from dataclasses import dataclass

_NAMES = {
    "date": "day, datetime, date time, timestamp, 日期",
    "time": "start time, 时间",
    "metric": "type, measure, 指标",
    "value": "amount, 数值",
    "unit": "units, 单位",
    "source": "device, source name, 来源",
    "activity": "",
    "steps": "step, step count, total steps, 步数",
    "distance": "total distance, walking distance, distance walking running, walking running distance, 距离",
    "active_energy": "energy, active energy burned, active calories, activity calories, 活动能量",
    # Google Fit and Fitbit count the calories burned at rest too.
    "total_energy": "calories, calories burned, total calories",
    "exercise": "exercise time, apple exercise time, move minutes count, active minutes, 锻炼",
    "heart_rate": "average heart rate, avg heart rate, pulse, 心率",
    "lowest": "min heart rate",
    "highest": "max heart rate",
    "resting_heart_rate": "resting hr, 静息心率",
    "hrv": "heart rate variability, heart rate variability sdnn, 心率变异性",
    "sleep": "asleep, sleep duration, time asleep, total sleep, 睡眠",
    "in_bed": "time in bed",
    "weight": "average weight, body mass, body weight, 体重",
    "workout": "workouts, workout duration, 运动",
}
_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]|(.+)[ _](km|mi|miles|m|kg|lbs?|kcal|kj|bpm|ms|h|hours|min|minutes)")


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower()).removeprefix("hkquantitytypeidentifier")


_MEANINGS = {
    _folded(name): meaning for meaning, names in _NAMES.items() for name in [meaning, *names.split(",")] if name
}
_WITH_UNITS = {"minutesasleep": ("sleep", "min"), "hoursasleep": ("sleep", "h")}


def meaning_of(heading: str) -> tuple[str, str]:
    """What it is, or "", and the unit that it names."""
    if (whole := _folded(heading)) in _MEANINGS:
        return _MEANINGS[whole], ""
    if len(heading) < 100 and (parts := _UNIT.fullmatch(heading.lower())):
        return _MEANINGS.get(_folded(parts[1] or parts[3]), ""), (parts[2] or parts[4] or "").strip()
    return _WITH_UNITS.get(whole, ("", ""))


@dataclass(frozen=True)
class Column:
    at: int
    heading: str
    meaning: str
    unit: str


def columns_of(headings: list[str]) -> list[Column]:
    return [Column(at, heading, *meaning_of(heading)) for at, heading in enumerate(headings) if heading]
