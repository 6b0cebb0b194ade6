from django import template

from skillhub.accounts.models import User
from skillhub.tools.base import Tool

register = template.Library()


@register.simple_tag
def obstacle(tool: Tool, user: User) -> str:
    return tool.obstacle(user)
