"""What the views for other agents share. None of them knows a session."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from skillhub.feeds import access, actions, allowance
from skillhub.feeds.models import Feed
from skillhub.feeds.tasks import NotReady

View = Callable[..., HttpResponseBase]
ASK_AGAIN = "private, no-cache"  # A kept copy counts only once the secret has been checked again.


class NoSecret(Exception):
    pass


def refusal(status: HTTPStatus, detail: object, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"detail": str(detail)}, status=status, headers=headers)


def for_agents(view: View) -> View:
    @login_not_required
    @csrf_exempt
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except NoSecret:
            detail = "This needs a feed secret that has not been revoked. Make one on the team's Feeds page."
            return refusal(HTTPStatus.UNAUTHORIZED, detail, {"WWW-Authenticate": "Bearer"})
        except allowance.Spent as error:
            return refusal(HTTPStatus.TOO_MANY_REQUESTS, error, {"Retry-After": "60"})
        except NotReady as error:
            return refusal(HTTPStatus.SERVICE_UNAVAILABLE, error, {"Retry-After": "60"})

    return answer


def admit(request: HttpRequest, cost: int) -> Feed:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not (feed := access.feed_of(secret.strip())):
        raise NoSecret
    allowance.spend(feed, cost)
    actions.note_use(feed)
    return feed


@for_agents
def no_page(_: HttpRequest) -> JsonResponse:
    return refusal(HTTPStatus.NOT_FOUND, "This address is for agents. The team's Feeds page has the commands for it.")
