"""Read-only questions on the user's imported health data. The names and arguments are PhoneClaw's."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from django.utils import translation
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.personal import permissions
from skillhub.personal.health import charting, summaries
from skillhub.personal.health.metrics import METRICS, Rule
from skillhub.personal.health.summaries import Health
from skillhub.personal.models import Kind
from skillhub.tools.base import Look, Result, Tool, ToolContext, ToolError
from skillhub.tools.functions import tool
from skillhub.tools.health import periods
from skillhub.tools.health.periods import USUAL_DAYS, Period, Range
from skillhub.tools.health.wording import Account

Metric = Literal[
    "steps",
    "distance",
    "active_energy",
    "total_energy",
    "exercise",
    "sleep",
    "workout",
    "heart_rate",
    "resting_heart_rate",
    "hrv",
    "weight",
    "activity",
]
Days = Annotated[int | None, Field(ge=1, le=20_000, description="How many days, ending today")]
Start = Annotated[str, Field(max_length=40, description="The first day, as YYYY-MM-DD")]
End = Annotated[str, Field(max_length=40, description="The last day, included; today if left out")]

ACTIVITY = ("steps", "distance", "active_energy", "exercise", "workout")
# What some devices record instead. It is given beside a metric that has no data, under its own name.
_STAND_INS = {"sleep": "in_bed", "active_energy": "total_energy"}
_REPORTED = [metric for metric in METRICS if metric not in _STAND_INS.values()]
_CHARTED = ("steps", "sleep", "in_bed", "resting_heart_rate", "weight")  # Where several are asked for.
_reading = partial(
    tool, need=lambda user: permissions.need(user, Kind.HEALTH), reads_private=True, origin="your health data"
)


def _health(user: User) -> Health:
    try:
        health = summaries.of(user)
    except Conflict as error:
        raise ToolError(f"The health data could not be added up. {error}") from None
    if not health.held:
        raise ToolError(
            "No health data has been imported, so nothing is known. "
            "The user can import an Apple Health export or a CSV file under Personal, Health (/health)."
        )
    return health


def _with_stand_ins(health: Health, metrics: Sequence[str], period: Period) -> list[str]:
    found = []
    for metric in metrics:
        other = _STAND_INS.get(metric, "")
        stands_in = health.days(other, *period) and not health.days(metric, *period)
        found += [metric, other] if stands_in else [metric]
    return found


def _notes(health: Health, accounts: list[Account], period: Period) -> list[str]:
    notes, (first, last) = [], health.reach(*health.held)
    if period.last > last:
        notes.append(f"The imported data ends on {last}. Later days are unknown until a newer export is imported.")
    if period.first < first:
        notes.append(f"The imported data begins on {first}.")
    if (made := health.exported_at) and any(each.days[-1].date == made.date() for each in accounts if each.days):
        notes.append(f"{made.date()} is incomplete: the export was made at {made:%H:%M} that day.")
    if any(each.days and each.rule is Rule.NIGHT for each in accounts):
        notes.append("A night is dated by the day of waking, and includes that day's naps.")
    if any(each.days and each.rule is Rule.SUM and len(health.sources(each.metric)) > 1 for each in accounts):
        notes.append("Where devices overlap, each hour counts once, so totals can differ a little from the phone's.")
    return notes


@translation.override("en")
def _answer(health: Health, asked: Sequence[str], period: Period) -> Result:
    metrics = _with_stand_ins(health, asked, period)
    accounts = [Account(health, metric, period) for metric in metrics]
    lines = [f"{period} ({health.zone.key}; today is {health.today})", *(each.summary() for each in accounts)]
    lines += _notes(health, accounts, period)
    if len(asked) == 1:
        lines += accounts[-1].details()
    # One day is shown among the days before it.
    shown = period if period.length > 1 else Period.ending(period.last, USUAL_DAYS)
    charts = [chart for metric in metrics if (chart := charting.chart(health, metric, *shown))]
    if len(asked) > 1:
        charts = [chart for chart in charts if chart["metric"] in _CHARTED] or charts[:2]
    return Result("\n".join(lines), look=Look("health", {"charts": charts}) if charts else None)


@_reading(_("Read a day’s activity"))
def health_activity_summary(
    context: ToolContext,
    date: Annotated[str, Field(max_length=40, description="YYYY-MM-DD; today if left out")] = "",
) -> Result:
    """Get one day's steps, distance, active energy, exercise and workouts."""
    health = _health(context.user)
    return _answer(health, ACTIVITY, periods.resolve(health.today, "today", start=date, end=date))


@_reading(_("Read health data"))
def health_query(
    context: ToolContext,
    metric: Metric,
    range: Annotated[Range | None, Field(description="week and recent are the last 7 days")] = None,  # noqa: A002
    days: Days = None,
    start: Start = "",
    end: End = "",
) -> Result:
    """Get a summary of one measure of the user's health. Give a range, a number of days, or start and end."""
    health, asked = _health(context.user), ACTIVITY if metric == "activity" else [metric]
    named = range or ("latest" if metric == "weight" and not days else None)
    held = [each for each in health.held if each in asked] or [
        each for each in health.held if each == _STAND_INS.get(metric)
    ]
    if named == "latest" and held and not (start or end):
        return _answer(health, asked, Period.ending(health.reach(*held)[1], 1))
    return _answer(health, asked, periods.resolve(health.today, named, days, start, end))


@_reading(_("Make a health report"))
def health_report(context: ToolContext, days: Days = None, start: Start = "", end: End = "") -> Result:
    """Get a summary of all the user's health measures. Give a number of days, or start and end."""
    health = _health(context.user)
    return _answer(health, _REPORTED, periods.resolve(health.today, None, days, start, end))


TOOLS: list[Tool] = [health_activity_summary, health_query, health_report]
