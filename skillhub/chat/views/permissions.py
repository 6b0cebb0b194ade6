"""The Tools page's switches, and its list of what is always allowed."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from skillhub.accounts.access import UserRequest
from skillhub.chat import access, permissions
from skillhub.core.text import storable


@require_POST
def switch(request: UserRequest) -> HttpResponse:
    permissions.set_for_every_chat(storable(request.POST.get("ref", "")), "on" in request.POST, actor=request.user)
    return HttpResponse(status=204)


@require_POST
def revoke(request: UserRequest, allowance_id: int) -> HttpResponse:
    allowance = get_object_or_404(access.own_allowances(request.user), pk=allowance_id)
    permissions.revoke(allowance)
    messages.success(request, _("%(tool)s will ask again.") % {"tool": allowance.tool})
    return redirect("tools:list")
