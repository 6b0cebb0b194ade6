from typing import Any

from django import template

from skillhub.accounts.models import User
from skillhub.tools.base import Tool

register = template.Library()


@register.simple_tag(takes_context=True)
def obstacle(context: template.Context, tool: Tool, user: User) -> str:
    known: Any = context.render_context.dicts[0]  # It lasts for one page.
    if (key := ("obstacle", user.pk, tool.need_key)) not in known:
        known[key] = tool.obstacle(user)
    return str(known[key])
