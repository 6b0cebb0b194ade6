from typing import Any

from django import template

from skillhub.accounts.models import User
from skillhub.connectors.dav import section

register = template.Library()


@register.inclusion_tag("dav/section.html")
def dav_section(user: User, after: str) -> dict[str, Any]:
    return section.context(user, after)
