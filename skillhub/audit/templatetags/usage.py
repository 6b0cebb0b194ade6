from typing import Any

from django import template
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from skillhub.audit.usage import recent_days
from skillhub.core import charts

register = template.Library()


@register.simple_tag
def usage_chart(skill_id: int) -> dict[str, Any]:
    days, columns = recent_days(skill_id), ("uses", "denials", "errors")
    counts = [{column: getattr(day, column) for column in columns} for day in days]
    title = _("%(day)s: %(uses)d uses, %(denials)d denials, %(errors)d errors")
    titles = [
        title % {"day": date_format(day.day, "MONTH_DAY_FORMAT"), **each}
        for day, each in zip(days, counts, strict=True)
    ]
    names = {"uses": _("Uses"), "denials": _("Denials"), "errors": _("Errors")}
    return {
        "totals": [(column, names[column], sum(each[column] for each in counts)) for column in columns],
        "days": days,
        "plot": charts.bars(titles, [list(each.values()) for each in counts], columns),
    }
