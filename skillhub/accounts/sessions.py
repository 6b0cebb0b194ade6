"""Signing a browser in."""

import re
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib import auth
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext as _

from skillhub.accounts import actions, limits
from skillhub.accounts.limits import Limit
from skillhub.accounts.models import User
from skillhub.accounts.signals import audit

KNOWN_FOR = timedelta(days=180)
MARKED_FOR = timedelta(days=400)  # No browser keeps a cookie longer. Each sign-in renews it.


def _known_cookie() -> str:
    return settings.SESSION_COOKIE_NAME.replace("session", "known")


def _browser_cookie() -> str:
    return settings.SESSION_COOKIE_NAME.replace("session", "browser")


def browser_of(request: HttpRequest) -> str:
    """The mark of a browser that something is bound to for longer than a session, or ""."""
    mark = request.COOKIES.get(_browser_cookie(), "")
    return mark if re.fullmatch(r"[0-9a-f]{32}", mark) else ""


def mark_browser(response: HttpResponse, mark: str) -> HttpResponse:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(_browser_cookie(), mark, MARKED_FOR, secure=secure, httponly=True, samesite="Lax")
    return response


def _limits(request: HttpRequest, email: str) -> list[Limit]:
    """A browser that has been in this account has a count of its own, so strangers cannot lock the owner out."""
    # Guesses at an old password say nothing about a new one, so a reset starts the counts afresh.
    secret = User.objects.filter(email=email).values_list("password", flat=True).first()
    if browser := request.get_signed_cookie(_known_cookie(), None, salt=email, max_age=KNOWN_FOR):
        return [Limit(f"browser {browser} {secret}", 10, 5)]
    client = limits.client_of(request)
    return [
        Limit(f"pair {email} {client} {secret}", 10, 5),
        Limit(f"client {client}", 50, 15),
        Limit(f"account {email} {secret}", 50, 60),
    ]


def user_with_password(request: HttpRequest, email: str, password: str) -> User:
    email = email.lower()
    # `authenticate` hashes even when there is no such user, so the time that it takes gives nothing away.
    user = limits.guess(_limits(request, email), lambda: auth.authenticate(username=email, password=password))
    if not isinstance(user, User):
        audit(User.objects.filter(email=email).first(), "account.sign_in_failed", "password", "failed")
        raise ValidationError(_("The email or password is wrong."))
    return user


def start(request: HttpRequest, user: User, how: str, next_path: str = "") -> HttpResponse:
    if isinstance(request.user, User):
        end(request, request.user)
    auth.login(request, user)
    audit(user, "account.signed_in", how)
    response = HttpResponseRedirect(next_path or "/")
    options = {"max_age": KNOWN_FOR, "secure": settings.SESSION_COOKIE_SECURE, "httponly": True, "samesite": "Lax"}
    response.set_signed_cookie(_known_cookie(), secrets.token_hex(16), salt=user.email, **options)
    return mark_browser(response, mark) if (mark := browser_of(request)) else response


def end(request: HttpRequest, user: User) -> None:
    auth.logout(request)
    actions.recheck_sockets(user)
