from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest
from django.shortcuts import resolve_url
from django_htmx.http import HttpResponseClientRedirect


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        # htmx would follow a plain redirect and swap the sign-in page into a corner of this one.
        if request.headers.get("HX-Request"):
            return HttpResponseClientRedirect(resolve_url("accounts:sign-in"))
        return super().handle_no_permission(request, view_func)
