"""Runs a user's own HTTP tool."""

from collections.abc import Collection
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core import addresses, dialing, guarded, readable
from skillhub.core.navigation import path_to
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools import address, exchange, layout, request
from skillhub.tools.base import Plan, Tool, ToolContext, ToolError
from skillhub.tools.models import CustomTool


def is_plainly_internal(origin: str) -> bool:
    """Whether the guard is sure to refuse this origin. Names are not looked up, so this is only an early warning."""
    parts = urlsplit(origin)
    host, port = parts.hostname or "", parts.port or dialing.PORTS[parts.scheme]
    if not (number := addresses.as_ip("127.0.0.1" if host == "localhost" else host)):
        return False
    return not addresses.is_allowed(str(number), host=host, port=port, internal_hosts=settings.INTERNAL_HOSTS)


class HttpTool(Tool):
    is_built_in = False

    def __init__(self, row: CustomTool, keys: Collection[str] = ()) -> None:
        self._keys = keys  # To hide in results, beside what looks secret.
        self.row, self.ref, self.name, self.version = row, f"custom:{row.pk}", row.name, row.version
        self.description, self.parameters = row.description, layout.for_models(row.parameters)
        self.place = f"{row.method} {row.origin}/…"
        host = row.origin.partition("://")[2]
        remedy = _("To allow this address, an administrator starts Skillhub with SKILLHUB_INTERNAL_HOSTS=%(host)s.")
        self.remedy = remedy % {"host": host}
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
        return path_to("tools:edit", self.row.pk)

    def obstacle(self, user: User) -> str:
        return _("Private address, not allowed") if is_plainly_internal(self.row.origin) else ""

    def certain_failure(self) -> str:
        is_refused = is_plainly_internal(self.row.origin)
        return f"{self.row.origin} is not a public address. {self.remedy}" if is_refused else ""

    def _request(self, arguments: Json) -> request.Request:
        row = self.row
        try:
            return request.build(row.method, row.url, row.parameters, address.read_secrets(row.headers), arguments)
        except ValueError as error:
            raise ToolError(str(error)) from None

    def plan(self, user: User, arguments: Json) -> Plan:
        self._request(arguments)
        texts = {
            "GET": _("Asks %(origin)s for data (%(method)s)."),
            "DELETE": _("Asks %(origin)s to delete something (%(method)s)."),
        }
        text = texts.get(self.row.method) or _("Sends this to %(origin)s (%(method)s).")
        return Plan(text % {"origin": self.row.origin, "method": self.row.method}, self.effects)

    def run(self, context: ToolContext, arguments: Json) -> str:
        return self.result(self.send(context, arguments))

    def send(self, context: ToolContext, arguments: Json) -> guarded.Response:
        made = self._request(arguments)
        # Headers from arguments count as secret too, so that none follows a redirect to another origin.
        options = {"secret_headers": made.headers, "content": made.body}
        return exchange.send(context, self.row.method, made.url, writes=self.effects.writes, **options)

    def result(self, response: guarded.Response) -> str:
        secrets = address.read_secrets(self.row.headers)
        hidden = secrets.headers | {f"?{name}": key for name, key in secrets.query.items()}
        try:
            text = address.without_secrets(readable.plain_text(response), self.row.url, hidden, self._keys)
        except readable.Unreadable as error:
            if self.row.method == "GET":
                raise ToolError(f"HTTP {response.status}. {error}") from None
            text = str(error)  # The write happened, whatever its reply looks like.
        result = f"HTTP {response.status}\n{text}".strip()
        exchange.require_success(response, result, writes=self.effects.writes)
        return result
