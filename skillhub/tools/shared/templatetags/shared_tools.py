from django import template

from skillhub.accounts.models import User
from skillhub.connectors.needs import Need
from skillhub.tools.base import Tool
from skillhub.tools.shared import overview, slots

register = template.Library()
register.filter(slots.label_in_words)
register.simple_tag(overview.of_user, name="own_values")


@register.simple_tag
def need(tool: Tool, user: User) -> Need | None:
    return tool.need(user)
