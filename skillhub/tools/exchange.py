"""A request to an address that a user or a model chose, and what its status says about the outcome."""

from http import HTTPStatus
from typing import Any

from django.conf import settings

from skillhub.core import guarded
from skillhub.tools.base import OutcomeUnknown, ToolContext, ToolError


def send(context: ToolContext, method: str, url: str, *, writes: bool, **options: Any) -> guarded.Response:
    if method != "GET":
        options["headers"] = {"Idempotency-Key": str(context.call_id)} | options.get("headers", {})
    try:
        return guarded.request(method, url, internal_hosts=settings.INTERNAL_HOSTS, seconds=context.seconds, **options)
    except guarded.RequestFailed as error:
        raise (OutcomeUnknown if error.maybe_sent and writes else ToolError)(str(error)) from None


def require_success(response: guarded.Response, report: str, *, writes: bool) -> None:
    """`report` is what to say of a failure that the service explains itself."""
    # A gateway gave up on the service behind it, which may have done the work all the same.
    if writes and response.status in (HTTPStatus.BAD_GATEWAY, HTTPStatus.GATEWAY_TIMEOUT):
        raise OutcomeUnknown(report)
    if writes and response.status == HTTPStatus.FOUND:
        raise OutcomeUnknown("HTTP 302: the service answered with a redirect, as it would to ask for a sign-in.")
    if response.status in (301, 302, 307, 308):
        raise ToolError(f"HTTP {response.status}: the service has moved, so the address must be changed.")
    if response.status >= HTTPStatus.BAD_REQUEST:
        raise ToolError(report)
