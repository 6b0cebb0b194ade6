"""Notifications in an open page, and the browsers that get them as pushes."""

import secrets
from http import HTTPStatus

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from skillhub.accounts.access import UserRequest
from skillhub.accounts.notifications import notify
from skillhub.accounts.sessions import browser_of, mark_browser
from skillhub.core.text import whole_number
from skillhub.webapp import devices, protocol

SHOWN_AT_ONCE = 3


@require_safe
def news(request: UserRequest) -> HttpResponse:
    unread = request.user.notifications.filter(read=False, pk__gt=whole_number(request.GET.get("after")) or 0)
    return render(request, "webapp/news.html", {"news": reversed(unread[:SHOWN_AT_ONCE])})


@require_safe
def device_list(request: UserRequest) -> HttpResponse:
    own, browser = list(request.user.devices.order_by("pk")), browser_of(request)
    here = next((each for each in own if each.browser == browser), None)
    return render(request, "webapp/devices.html", {"devices": own, "here": here, "key": protocol.server_key()})


@require_POST
def subscribe(request: UserRequest) -> HttpResponse:
    browser, label = browser_of(request) or secrets.token_hex(16), request.headers.get("User-Agent", "")
    given = {name: request.POST.get(name, "") for name in ("endpoint", "public_key", "secret")}
    devices.subscribe(request.user, browser, devices.label_of(label), **given)
    return mark_browser(HttpResponse(status=HTTPStatus.NO_CONTENT), browser)


@require_POST
def remove(request: UserRequest, device_id: int) -> HttpResponse:
    device = get_object_or_404(request.user.devices, pk=device_id)
    devices.remove(device)
    messages.success(request, _("Push is off for %(device)s.") % {"device": device.label})
    return redirect("webapp:devices")


@require_POST
def try_out(request: UserRequest) -> HttpResponse:
    notify([request.user.pk], _("This is a test. Notifications reach you here."), reverse("webapp:devices"))
    return HttpResponse(status=HTTPStatus.NO_CONTENT)
