"""The reply to a request that raised, in a view or in middleware."""

import sys
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from skillhub.core import outages


def server_error(request: HttpRequest) -> HttpResponse:
    """Asks the database nothing."""
    if not (cause := outages.cause(sys.exception())):
        return defaults.server_error(request)
    response: HttpResponse
    if request.path_info.startswith("/api/"):
        response = JsonResponse({"detail": cause})
    elif "HX-Request" in request.headers or request.get_preferred_type(["text/plain", "text/html"]) != "text/html":
        response = HttpResponse(cause, content_type="text/plain; charset=utf-8")  # A script shows it as a notice.
    else:
        response = HttpResponse(render_to_string("503.html", {"cause": cause}))
    response.status_code, response["Retry-After"] = HTTPStatus.SERVICE_UNAVAILABLE, "5"
    return response
