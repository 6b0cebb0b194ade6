"""Metrics and their values in words."""

from django.template.defaultfilters import floatformat
from django.utils.translation import gettext_lazy as _

from skillhub.personal.health.metrics import METRICS, Rule

NAMES = {
    "steps": _("Steps"),
    "distance": _("Distance on foot"),
    "active_energy": _("Active energy"),
    "total_energy": _("Total energy"),
    "exercise": _("Exercise"),
    "heart_rate": _("Heart rate"),
    "resting_heart_rate": _("Resting heart rate"),
    "hrv": _("Heart rate variability"),
    "sleep": _("Sleep"),
    "in_bed": _("Time in bed"),
    "weight": _("Weight"),
    "workout": _("Workouts"),
}


def amount(metric: str, value: float, unit: str) -> str:
    """`value` is as stored, and `unit` the one to show."""
    rules = METRICS[metric]
    if rules.unit == "min":
        hours, minutes = divmod(round(value), 60)
        form = _("%(hours)s h %(minutes)d min") if hours else _("%(minutes)d min")
        return form % {"hours": floatformat(hours, "0g"), "minutes": minutes}
    number = floatformat(value / rules.factors[unit.lower()], f"{rules.decimals}g")
    return number if unit == "count" else f"{number} {unit}"


def is_level(metric: str) -> bool:
    """Its days cannot be added up."""
    return METRICS[metric].rule in (Rule.MEAN, Rule.LAST)
