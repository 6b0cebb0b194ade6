import secrets
from collections.abc import Callable
from http import HTTPStatus

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from skillhub.core.errors import Conflict, text_of

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'; style-src 'self' 'nonce-{}'"
)


def page_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        nonce = request.META["STYLE_NONCE"] = secrets.token_urlsafe(16)  # CodeMirror writes its own style element.
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY.format(nonce))
        # The back button must not bring a chat back after signing out.
        response.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class RefusalsAsText(MiddlewareMixin):
    """A button has no form to show an action's refusal in, so the page shows this text as a notice."""

    def process_exception(self, _: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Conflict | ValidationError):
            return None
        text = text_of(error)
        return HttpResponse(text, content_type="text/plain; charset=utf-8", status=HTTPStatus.UNPROCESSABLE_ENTITY)
