"""The JSON API's authentication and errors."""

from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI, errors
from ninja.parser import Parser
from ninja.security import HttpBearer

from skillhub.accounts.access import user_of_token
from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.core.text import load_json


class ApiRequest(HttpRequest):
    auth: User


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return user_of_token(token.strip())


class StrictJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return load_json(request.body)


api = NinjaAPI(
    title="Skillhub",
    version="1",
    description="Get a token on the Account page, or with `skillhub token EMAIL`. An error is `{detail}`, a sentence.",
    auth=Token(),
    parser=StrictJson(),
)


def _described(error: Exception) -> tuple[int, str]:
    match error:
        case errors.AuthenticationError():
            return HTTPStatus.UNAUTHORIZED, "Send a valid token as `Authorization: Bearer TOKEN`."
        case errors.HttpError():
            return error.status_code, f"{error}: {error.__cause__}." if error.__cause__ else str(error)
        case errors.ValidationError():
            # Only the place and the cause: the value may be a secret.
            places = [".".join(map(str, each["loc"][2:] or each["loc"][-1:])) for each in error.errors]
            causes = [f"{place}: {each['msg']}." for place, each in zip(places, error.errors, strict=True)]
            return HTTPStatus.UNPROCESSABLE_ENTITY, " ".join(causes[:10])
        case ValidationError():
            return HTTPStatus.UNPROCESSABLE_ENTITY, " ".join(error.messages)
        case PermissionDenied():
            return HTTPStatus.FORBIDDEN, str(error) or "Your role does not allow this."
        case Conflict():
            return HTTPStatus.CONFLICT, str(error)
    return HTTPStatus.NOT_FOUND, "There is no such thing, or it belongs to someone else."


def error_reply(request: HttpRequest, error: Any) -> HttpResponse:
    status, detail = _described(error)
    return api.create_response(request, {"detail": detail}, status=status)


for kind in (errors.HttpError, errors.ValidationError, ValidationError, PermissionDenied, Conflict, Http404):
    api.add_exception_handler(kind, error_reply)
