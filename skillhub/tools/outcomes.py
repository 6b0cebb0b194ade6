"""Where the pages of HTTP and shell tools lead once a tool is saved, deleted or restored."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from skillhub.accounts.access import UserRequest
from skillhub.core.undo import offer_undo, refusal_shown
from skillhub.tools import lifecycle


def saved(request: UserRequest) -> HttpResponse:
    messages.success(request, _("Saved. A chat can call it once an active skill lists it."))
    return redirect("tools:list")


def delete(request: UserRequest, tool: lifecycle.OwnTool, undo_route: str) -> HttpResponse:
    lifecycle.delete_tool(tool)
    offer_undo(request, _("Deleted %(name)s.") % {"name": tool.name}, reverse(undo_route, args=[tool.pk]))
    return redirect("tools:list")


def restore(request: UserRequest, tool: lifecycle.OwnTool) -> HttpResponse:
    with refusal_shown(request):
        lifecycle.restore_tool(tool)
    return redirect("tools:list")
