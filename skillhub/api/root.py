"""The JSON API's authentication, scopes and errors."""

import re
from functools import cache
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Swagger, errors
from ninja.parser import Parser
from ninja.security import HttpBearer

from skillhub.accounts.access import live_token
from skillhub.accounts.actions import note_use
from skillhub.accounts.models import User
from skillhub.accounts.scopes import EVERYTHING
from skillhub.core.errors import Conflict, TooMany, text_of
from skillhub.core.text import load_json

# The first line that matches "METHOD path" gives the scopes of which a token needs one. All else needs `*`.
# Invitations, feeds, mirrors and a team's secrets are left out on purpose: each makes or moves a credential,
# with which a narrow token could outgrow its scopes or outlive its revocation.
_RULES = {
    r"GET (skills|library)(/.*)?": "skills:read skills:write review",
    r"GET agents(/.*)?": "skills:read skills:write review",
    r"\w+ agents(/.*)?": "skills:write",
    r"\w+ projects(/.*)?": "chats",
    r"GET (teams/\d+/)?proposals(/.*)?": "skills:read skills:write review",
    r"GET test-runs/.*": "skills:read skills:write review",
    r"\w+ skills(/.*)?": "skills:write",
    r"POST test-runs/.*": "skills:write",
    r"POST teams/\d+/proposals(/.*)?": "skills:write",
    r"\w+ library/\d+/(subscription|fork)(/.*)?": "skills:write",
    r"POST proposals/\d+/(comments|close|behaviour)": "skills:write review",
    r"\w+ (library|proposals)(/.*)?": "review",
    r"\w+ (chats|calls)(/.*)?|GET models": "chats",
    r"GET shortcuts(/.*)?|POST shortcuts/[^/]+/runs": "shortcuts chats",
    r"\w+ shortcuts(/.*)?": "chats",
    r"GET permissions": "chats",  # Giving one would widen what the token itself can read.
    r"\w+ health(/.*)?": "health",
    r"\w+ tools(/.*)?": "tools",
    r"GET (admin/)?usage(/.*)?": "usage",
    r"GET admin/status": "metrics",
    r"GET (teams/\d+/)?audit(/.*)?": "audit",
    r"\w+ teams(/\d+(/(members|blocks)(/.*)?)?)?": "teams",
    r"\w+ notifications(/.*)?": "teams",
}


def scopes_for(method: str, path: str) -> list[str]:
    found = (scopes for pattern, scopes in _RULES.items() if re.fullmatch(pattern, f"{method} {path}"))
    return [*next(found, "").split(), EVERYTHING]


class ApiRequest(HttpRequest):
    auth: User


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if not (found := live_token(token.strip())):
            return None
        note_use(found)
        enough = scopes_for(request.method or "", request.path_info.removeprefix("/api/v1/"))
        if set(enough).isdisjoint(found.scopes.split()):
            raise PermissionDenied(
                _("This needs a token with the scope `%(scope)s`. Make one on the Account page.") % {"scope": enough[0]}
            )
        return found.user


class StrictJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return load_json(request.body)


class Api(NinjaAPI):
    def get_openapi_schema(self, *, path_prefix: str | None = None, path_params: Any = None) -> Any:
        return _schema(self, self.get_root_path({}) if path_prefix is None else path_prefix)


@cache
def _schema(api: Api, prefix: str) -> Any:
    """Working it out takes 80 ms, and anyone may ask."""
    return NinjaAPI.get_openapi_schema(api, path_prefix=prefix)


api = Api(
    title="Skillhub",
    version="1",
    description="## Tokens and errors\n\nGet a token on the Account page, or with `skillhub token EMAIL`. "
    "Outside its scopes, it gets 403. An error is `{detail}`, a sentence.",
    docs=Swagger({"deepLinking": False}),  # Or it puts a link inside each button, where no screen reader finds it.
    auth=Token(),
    parser=StrictJson(),
)


def _described(error: Exception) -> tuple[int, str]:
    match error:
        case errors.AuthenticationError():
            return HTTPStatus.UNAUTHORIZED, _("Send a valid token as `Authorization: Bearer TOKEN`.")
        case errors.HttpError():
            return error.status_code, f"{error}: {error.__cause__}." if error.__cause__ else str(error)
        case errors.ValidationError():
            # Only the place and the cause: the value may be a secret.
            places = [".".join(map(str, each["loc"][2:] or each["loc"][-1:])) for each in error.errors]
            causes = [f"{place}: {each['msg']}." for place, each in zip(places, error.errors, strict=True)]
            return HTTPStatus.UNPROCESSABLE_ENTITY, " ".join(causes[:10])
        case ValidationError():
            return HTTPStatus.UNPROCESSABLE_ENTITY, text_of(error)
        case PermissionDenied():
            return HTTPStatus.FORBIDDEN, str(error) or _("Your role does not allow this.")
        case TooMany():
            return HTTPStatus.TOO_MANY_REQUESTS, str(error)
        case Conflict():
            return HTTPStatus.CONFLICT, str(error)
    return HTTPStatus.NOT_FOUND, _("There is no such thing, or it belongs to someone else.")


def error_reply(request: HttpRequest, error: Any) -> HttpResponse:
    status, detail = _described(error)
    reply = api.create_response(request, {"detail": detail}, status=status)
    if isinstance(error, TooMany):
        reply["Retry-After"] = "5"
    return reply


for kind in (errors.HttpError, errors.ValidationError, ValidationError, PermissionDenied, Conflict, Http404):
    api.add_exception_handler(kind, error_reply)
