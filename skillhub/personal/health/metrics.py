"""What is measured, and in which units. Child processes import this, so it knows nothing of Django."""

from dataclasses import dataclass
from enum import Enum


class Rule(Enum):
    """How samples make a day."""

    SUM = "sum"
    MEAN = "mean"
    LAST = "last"
    NIGHT = "night"
    WORKOUT = "workout"


@dataclass(frozen=True)
class Metric:
    rule: Rule
    unit: str  # Of all that is stored.
    factors: dict[str, float]  # From each unit that files use, in lower case. "" is there if one goes without saying.
    most: float  # No true sample or day has more.
    decimals: int = 0


def _units(factors: dict[str, float]) -> dict[str, float]:
    return {name.strip(): factor for names, factor in factors.items() for name in names.split(",")}


MILE, POUND = 1.609344, 0.45359237
_COUNT = _units({", count, steps, step, 步": 1})
_LENGTH = _units(
    {
        "km, kilometers, kilometres, 公里, 千米": 1,
        "m, meters, metres, 米": 0.001,
        "cm": 0.00001,
        "mi, mile, miles": MILE,
        "yd": MILE / 1760,
        "ft": MILE / 5280,
    }
)
# "Cal", as on food, is a kilocalorie.
_ENERGY = _units({", kcal, cal, calories, 千卡, 大卡": 1, "kj, 千焦": 1 / 4.184})
_TIME = _units(
    {
        "min, mins, minute, minutes, 分钟": 1,
        "h, hr, hrs, hour, hours, 小时": 60,
        "s, sec, seconds": 1 / 60,
        "ms": 1 / 60_000,
    }
)
_PULSE = _units({", bpm, count/min, 次/分": 1, "count/s": 60})
_MASS = _units({"kg, kgs, 公斤, 千克": 1, "g": 0.001, "lb, lbs, pounds": POUND, "st": 14 * POUND, "斤": 0.5})

METRICS = {
    "steps": Metric(Rule.SUM, "count", _COUNT, 300_000),
    "distance": Metric(Rule.SUM, "km", _LENGTH, 2000, decimals=2),
    "active_energy": Metric(Rule.SUM, "kcal", _ENERGY, 30_000),
    "total_energy": Metric(Rule.SUM, "kcal", _ENERGY, 30_000),
    "exercise": Metric(Rule.SUM, "min", _TIME | {"": 1}, 1500),
    "heart_rate": Metric(Rule.MEAN, "bpm", _PULSE, 350),
    "resting_heart_rate": Metric(Rule.MEAN, "bpm", _PULSE, 350),
    "hrv": Metric(Rule.MEAN, "ms", {"": 1, "ms": 1, "s": 1000}, 2000),
    "sleep": Metric(Rule.NIGHT, "min", _TIME, 1500),
    "in_bed": Metric(Rule.NIGHT, "min", _TIME, 1500),
    "weight": Metric(Rule.LAST, "kg", _MASS, 700, decimals=1),
    "workout": Metric(Rule.WORKOUT, "min", _TIME, 10_000),
}
STAGES = ("deep", "rem", "core")
# Someone whose file has one of these units reads their figures in the unit that it leads to.
CUSTOMARY = {"mi": "mi", "mile": "mi", "miles": "mi", "lb": "lb", "lbs": "lb", "pounds": "lb", "st": "lb", "kj": "kJ"}
