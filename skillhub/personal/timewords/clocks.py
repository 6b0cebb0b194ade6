"""The time of day in a phrase."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.utils.translation import gettext as _

from skillhub.personal.timewords.errors import Unclear


class Part(NamedTuple):
    """Of a day, in hours."""

    start: int
    usual: int
    end: int


PARTS = {
    "dawn": Part(0, 5, 6),
    "morning": Part(6, 9, 12),
    "noon": Part(12, 12, 13),
    "afternoon": Part(12, 15, 18),
    "evening": Part(18, 18, 24),
    "night": Part(18, 20, 24),
    "midnight": Part(24, 24, 25),
}
FIRST_MORNING_HOUR = 7  # Nobody means the night by "tomorrow at 3".
_PART = re.compile(rf"(?:\bat )?\b({'|'.join(PARTS)})\b")
_HALF = r" ?(?P<half>[ap]m)\b"
_SPOKEN = r"(?:at )?(?:a )?\b(?P<by>half|quarter|5|10|20|25)(?: minutes)? (?P<way>past|to) (?P<hour>\d\d?)\b(?![:/])"
_CLOCKS = [
    re.compile(pattern)
    for pattern in (
        rf"{_SPOKEN}(?:{_HALF})?",
        rf"(?:\bat )?(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)?(?:{_HALF}|\b)",
        rf"\bat (?P<hour>\d\d?)[. ](?P<minute>\d\d)(?:{_HALF}|$|(?= (?:today|tomorrow)))",
        rf"(?:\bat )?\b(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?: o'?clock)?{_HALF}",
        r"(?:\bat )?\b(?P<hour>\d\d?) o'?clock\b",
        r"\bat (?P<hour>\d\d?)(?= |$)",
        r"^(?P<hour>\d\d?)(?=$| today| tomorrow)|(?<=day )(?P<last>\d\d?)$|(?<=tomorrow )(?P<end>\d\d?)$",
    )
]


@dataclass(frozen=True)
class Clock:
    readings: tuple[timedelta, ...]  # Since midnight, the likelier first. The small hours of a night are past 24.
    part: Part | None = None  # If that is all that was said.


def split(words: str) -> tuple[Clock | None, str]:
    """The time of day, and the words that are left."""
    part = ""
    if named := _PART.search(words):
        part, words = named[1], _without(named, words)
    for pattern in _CLOCKS:
        if found := pattern.search(words):
            if found.lastgroup == "last" and not part and "today" not in words:  # "Friday 13" may be a date.
                break
            return Clock(_readings(found.groupdict(), part)), _without(found, words)
    return (Clock((timedelta(hours=PARTS[part].usual),), PARTS[part]) if part else None), words


def _without(found: re.Match[str], words: str) -> str:
    return " ".join(f"{words[: found.start()]} {words[found.end() :]}".split())


def _readings(said: dict[str, str], part: str) -> tuple[timedelta, ...]:
    written, minute, half = said["hour"] or said["last"] or said["end"], int(said.get("minute") or 0), said.get("half")
    hour = int(written)
    if minute > 59 or (hour, minute) > (24, 0) or (half == "am" and hour > 12) or (half == "pm" and not hour):
        raise Unclear(_("There is no such time of day as %(time)s.") % {"time": f"{written}:{minute:02}{half or ''}"})
    if by := said.get("by"):
        minute = int({"half": "30", "quarter": "15"}.get(by, by)) * (1 if said["way"] == "past" else -1)
    if half:
        hours = [hour % 12 + 12 * (half == "pm")]
    elif hour > 12 or written.startswith("0"):
        hours = [hour]
    elif part:
        hours = [hour % 12, hour % 12 + 12]
    else:
        hours = [hour + 12] if hour < FIRST_MORNING_HOUR else [hour, hour + 12][: 1 + (hour < 12)]
    return tuple(timedelta(hours=each, minutes=minute) for each in (_within(part, hours) if part else hours))


def _within(part: str, hours: list[int]) -> list[int]:
    fitting = {
        "dawn": range(9),
        "morning": range(13),
        "noon": range(10, 15),
        "afternoon": range(12, 21),
        "evening": range(16, 25),
        "night": range(18, 30),
        "midnight": range(22, 29),
    }[part]
    if found := [each for hour in hours for each in (hour, hour + 24) if each in fitting]:
        return found[:1]
    raise Unclear(_("The hour and the part of the day contradict each other."))
