from typing import Any

from django import template

from skillhub.audit.usage import recent_days

HEIGHT, DAY_WIDTH, BAR_WIDTH = 100, 20, 5
register = template.Library()


@register.simple_tag
def usage_chart(skill_id: int) -> dict[str, Any]:
    days, columns = recent_days(skill_id), ("uses", "denials", "errors")
    top = max(getattr(day, column) for day in days for column in columns)

    def bar(at: int, place: int) -> dict[str, Any]:
        count = getattr(days[at], columns[place])
        height = count and max(2, HEIGHT * count // top)
        return {
            "column": columns[place],
            "x": at * DAY_WIDTH + place * BAR_WIDTH,
            "y": HEIGHT - height,
            "height": height,
        }

    return {
        "top": top,
        "totals": [(column, sum(getattr(day, column) for day in days)) for column in columns],
        "days": [(day, [bar(at, place) for place in range(len(columns))]) for at, day in enumerate(days)],
    }
