from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import resolve_url
from django.utils import translation
from django_htmx.http import HttpResponseClientRedirect

from skillhub.accounts import locale
from skillhub.accounts.models import User
from skillhub.core.middleware import Handler


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # htmx would follow a plain redirect and swap the sign-in page into a corner of this one.
        if request.headers.get("HX-Request"):
            return HttpResponseClientRedirect(resolve_url("accounts:sign-in"))
        return super().handle_no_permission(request, view_func)


def local_words_and_times(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        language = locale.first_language(request.headers.get("Accept-Language", ""))
        if not isinstance(user := request.user, User):
            with translation.override(locale.interface_language(language or "en")):
                return get_response(request)
        # Not on a page's own requests, or two open browsers would change these back and forth.
        if not request.headers.get("HX-Request"):
            locale.follow_browser(user, time_zone=request.COOKIES.get(locale.ZONE_COOKIE, ""), language=language)
        with locale.speaking_to(user):
            return get_response(request)

    return middleware
