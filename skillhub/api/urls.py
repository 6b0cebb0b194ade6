import pkgutil
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.urls import URLPattern, path, re_path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError

from skillhub.api.root import api, error_reply

for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if module.name != "urls" and (router := getattr(import_module(f"skillhub.api.{module.name}"), "router", None)):
        api.add_router("", router)


@login_not_required
@csrf_exempt
def not_found(request: HttpRequest) -> HttpResponse:
    return error_reply(request, Http404())


def _in_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def answer(request: HttpRequest, **ids: Any) -> HttpResponse:
        if isinstance(reply := view(request, **ids), HttpResponseNotAllowed):
            allowed = reply["Allow"]
            reply = error_reply(
                request, HttpError(reply.status_code, _("This address takes %(allowed)s.") % {"allowed": allowed})
            )
            reply["Allow"] = allowed
        return reply

    return answer


routes = api.urls
for route in routes[0]:
    assert isinstance(route, URLPattern)
    route.callback = login_not_required(_in_json(route.callback))  # Tokens take the place of a session here.

urlpatterns = [path("", routes), re_path("", not_found)]
