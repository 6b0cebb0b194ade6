from datetime import date
from typing import Any

from django import template
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from skillhub.core import charts
from skillhub.personal.health import figures, problems

register = template.Library()
register.filter("health_problem", problems.in_words)


@register.inclusion_tag("health/chart.html")
def health_chart(facts: dict[str, Any]) -> dict[str, Any]:
    """Takes what `charting.chart` gave."""
    metric, per = facts["metric"], facts["per"]

    def shown(value: float | None) -> str:
        return _("No data") if value is None else figures.amount(metric, value, facts["unit"])

    form = {"month": "YEAR_MONTH_FORMAT", "year": "Y"}.get(per, "DATE_FORMAT")
    rows = [(date_format(date.fromisoformat(start), form), shown(value)) for start, value in facts["points"]]
    titles, values = [": ".join(row) for row in rows], [value for _start, value in facts["points"]]
    is_level = figures.is_level(metric)
    plot = charts.line(titles, values) if is_level else charts.bars(titles, [[value] for value in values])
    overall = _("%(amount)s on average") if is_level else _("%(amount)s a day on average")
    return {
        "name": figures.NAMES[metric],
        "overall": (_("%(amount)s in all") if metric == "workout" else overall) % {"amount": shown(facts["overall"])},
        "plot": plot,
        "scale": [shown(plot.top), shown(plot.bottom) if is_level else "0"],
        "ends": [rows[0][0], date_format(date.fromisoformat(facts["last"]), form)],
        "period": {"day": _("Day"), "week": _("Week from"), "month": _("Month"), "year": _("Year")}[per],
        "heading": figures.NAMES[metric] if per == "day" else _("Total") if metric == "workout" else _("Daily average"),
        "grouping": {"week": _("by week"), "month": _("by month"), "year": _("by year")}.get(per),
        "rows": rows,
    }
