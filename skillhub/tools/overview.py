"""The Tools page."""

from django.http import HttpResponse
from django.shortcuts import render

from skillhub.accounts.access import UserRequest
from skillhub.tools import access
from skillhub.tools.built_in import FAMILIES
from skillhub.tools.mcp import access as mcp


def tool_list(request: UserRequest) -> HttpResponse:
    context = {"own": access.made_by(request.user), "remote": mcp.all_tools(request.user), "families": FAMILIES}
    return render(request, "tools/list.html", context)
