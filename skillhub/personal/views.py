"""The Privacy page, and the button on a card that asks for a permission."""

from http import HTTPStatus

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from skillhub.accounts.access import UserRequest
from skillhub.core.undo import offer_undo
from skillhub.personal import permissions
from skillhub.personal.models import Kind


def _kind(name: str) -> Kind:
    if name not in Kind.values:
        raise Http404
    return Kind(name)


@require_safe
def privacy(request: UserRequest) -> HttpResponse:
    granted = permissions.granted(request.user)
    kinds = [(kind, permissions.MEANINGS[kind], granted.get(kind)) for kind in Kind]
    return render(request, "personal/privacy.html", {"kinds": kinds})


@require_POST
def allow(request: UserRequest, kind: str) -> HttpResponse:
    permissions.grant(request.user, chosen := _kind(kind))
    if request.headers.get("HX-Request"):  # From a card. The chat's socket shows what follows.
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    messages.success(request, _("Allowed: %(kind)s.") % {"kind": chosen.label})
    return redirect("personal:privacy")


@require_POST
def revoke(request: UserRequest, kind: str) -> HttpResponse:
    permissions.revoke(request.user, chosen := _kind(kind))
    offer_undo(request, _("Revoked: %(kind)s.") % {"kind": chosen.label}, reverse("personal:allow", args=[kind]))
    return redirect("personal:privacy")
