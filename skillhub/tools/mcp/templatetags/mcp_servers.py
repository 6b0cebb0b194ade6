from django import template
from django.db.models import Count, F, Q

from skillhub.accounts.models import User
from skillhub.tools.mcp import access
from skillhub.tools.mcp.models import Server
from skillhub.tools.mcp.tool import need_of

register = template.Library()
register.filter("need", need_of)


@register.simple_tag
def servers_of(user: User) -> list[Server]:
    usable, reviewed = Q(tools__gone=False, tools__problem=""), Q(tools__seen_digest=F("tools__accepted_digest"))
    counts = {"listed": Count("tools", filter=usable), "ready": Count("tools", filter=usable & reviewed)}
    return list(access.own_servers(user).annotate(**counts, waiting=F("listed") - F("ready")).order_by("name"))
