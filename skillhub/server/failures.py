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
    if request.get_preferred_type(["application/json", "text/html"]) == "text/html":
        response = HttpResponse(render_to_string("503.html", {"cause": cause}))
    else:  # The API's clients, and a page's scripts.
        response = JsonResponse({"detail": cause})
    response.status_code, response["Retry-After"] = HTTPStatus.SERVICE_UNAVAILABLE, "5"
    return response
