from contextlib import suppress
from http import HTTPStatus

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from skillhub.accounts.access import UserRequest, live_token
from skillhub.accounts.actions import note_use
from skillhub.accounts.administrators import administrators_only
from skillhub.accounts.scopes import EVERYTHING
from skillhub.monitoring.status import Status

NEEDED = "This needs an administrator's token with the scope `metrics`, as `Authorization: Bearer TOKEN`.\n"


@administrators_only
@require_safe
def page(request: UserRequest) -> HttpResponse:
    return render(request, "monitoring/status.html", {"status": Status()})


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not (token := live_token(secret.strip())):
        return HttpResponse(NEEDED, "text/plain", HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": "Bearer"})
    if not token.user.is_admin or {"metrics", EVERYTHING}.isdisjoint(token.scopes.split()):
        return HttpResponse(NEEDED, "text/plain", HTTPStatus.FORBIDDEN)
    from skillhub.monitoring import exposition

    with suppress(DatabaseError):  # Metrics matter most when the disk is full.
        note_use(token)
    return HttpResponse(exposition.text(), "text/plain; version=0.0.4; charset=utf-8")
