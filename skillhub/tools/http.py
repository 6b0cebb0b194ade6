"""Runs a user's own HTTP tool."""

from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse

from skillhub.accounts.models import User
from skillhub.core import addresses, guarded, readable
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools import address
from skillhub.tools.base import OutcomeUnknown, Plan, Tool, ToolContext, ToolError
from skillhub.tools.models import CustomTool

_SUMMARIES = {"GET": "Asks {} for data", "DELETE": "Asks {} to delete something"}


def is_plainly_internal(origin: str) -> bool:
    """Whether the guard is sure to refuse this origin. Names are not looked up, so this is only an early warning."""
    parts = urlsplit(origin)
    host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    try:
        number = str(ip_address("127.0.0.1" if host == "localhost" else host))
    except ValueError:
        return False
    return not addresses.is_allowed(number, host=host, port=port, internal_hosts=settings.INTERNAL_HOSTS)


class HttpTool(Tool):
    def __init__(self, row: CustomTool) -> None:
        self.row, self.ref, self.name, self.version = row, f"custom:{row.pk}", row.name, row.version
        self.description, self.parameters = row.description, row.parameters
        self.place = f"{row.method} {row.origin}/…"
        self.effects = Effects(
            risky=row.risky,
            writes=row.risky or row.method != "GET",
            reads_private=row.reads_private,
            returns_outside=row.returns_outside,
            sends_out=row.sends_out,
            origin=row.origin,
        )

    @property
    def edit_path(self) -> str:
        return reverse("tools:edit", args=[self.row.pk])

    def obstacle(self, user: User) -> str:
        return "Private address, not allowed" if is_plainly_internal(self.row.origin) else ""

    def _request(self, arguments: Json) -> tuple[str, Json]:
        try:
            return address.fill(self.row.url, arguments, rest_in_query=self.row.method == "GET")
        except ValueError as error:
            raise ToolError(str(error)) from None

    def plan(self, user: User, arguments: Json) -> Plan:
        self._request(arguments)
        summary = _SUMMARIES.get(self.row.method, "Sends this to {}").format(self.row.origin)
        return Plan(f"{summary} ({self.row.method}).", self.effects)

    def run(self, context: ToolContext, arguments: Json) -> str:
        url, body = self._request(arguments)
        secret_headers, writes = address.read_headers(self.row.headers), self.row.method != "GET"
        try:
            response = guarded.request(
                self.row.method,
                url,
                internal_hosts=settings.INTERNAL_HOSTS,
                headers={"Idempotency-Key": str(context.call_id)} if writes else {},
                secret_headers=secret_headers,
                json=body if body or self.row.method in ("POST", "PUT", "PATCH") else None,
                seconds=context.seconds,
            )
        except guarded.RequestFailed as error:
            raise (OutcomeUnknown if error.maybe_sent and self.effects.writes else ToolError)(str(error)) from None
        return self._result(response, secret_headers)

    def _result(self, response: guarded.Response, secret_headers: dict[str, str]) -> str:
        try:
            text = address.without_secrets(readable.plain_text(response), self.row.url, secret_headers)
        except readable.Unreadable as error:
            if self.row.method == "GET":
                raise ToolError(f"HTTP {response.status}. {error}") from None
            text = str(error)  # The write happened, whatever its reply looks like.
        result = f"HTTP {response.status}\n{text}".strip()
        if response.status == HTTPStatus.GATEWAY_TIMEOUT and self.effects.writes:
            raise OutcomeUnknown(result)
        if response.status == HTTPStatus.FOUND:
            raise OutcomeUnknown("HTTP 302: the service answered with a redirect, as it would to ask for a sign-in.")
        if response.status in (301, 307, 308):
            raise ToolError(f"HTTP {response.status}: the service has moved. Change the tool's address.")
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise ToolError(result)
        return result
