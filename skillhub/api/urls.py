from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path, re_path
from django.views.decorators.csrf import csrf_exempt

from skillhub.api import chats, library
from skillhub.api.root import api, error_reply

api.add_router("", library.router)
api.add_router("", chats.router)


@login_not_required
@csrf_exempt
def not_found(request: HttpRequest) -> HttpResponse:
    return error_reply(request, Http404())


routes = api.urls
for route in routes[0]:
    assert isinstance(route, URLPattern)
    login_not_required(route.callback)  # Tokens take the place of a session here.

urlpatterns = [path("", routes), re_path("", not_found)]
