"""A remote server's tool, as the registry and the chat see it."""

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors.needs import Need, NeedsConnection
from skillhub.core.navigation import path_to
from skillhub.core.text import storable
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools.base import OutcomeUnknown, Plan, Tool, ToolContext, ToolError
from skillhub.tools.mcp import definitions
from skillhub.tools.mcp.errors import ServerFailed, SignInWanted
from skillhub.tools.mcp.models import SWITCHES, RemoteTool, Server


def need_of(server: Server) -> Need | None:
    if server.header_refused:
        why = _("%(name)s refused its secret header.") % {"name": server.name}
        return Need(_("Header refused"), why, _("Change the header"), reverse("mcp:fix", args=[server.pk]))
    if server.turned_away:
        why = _("%(name)s needs you to sign in.") % {"name": server.name}
        return Need(
            _("Not signed in"),
            why,
            _("Sign in to %(name)s") % {"name": server.name},
            reverse("mcp:sign-in", args=[server.pk]),
        )
    return None


def effects_of(row: RemoteTool, origin: str) -> Effects:
    return Effects(**{switch: getattr(row, switch) for switch in SWITCHES}, origin=origin)


@transaction.atomic
def _turned_away(server: Server, refusal: SignInWanted) -> None:
    if server.unless_changed().filter(turned_away=False).update(turned_away=True):
        log.record(server.owner, "connection.ended", server.name)
    server.unless_changed().update(challenge=refusal.challenge)


class McpTool(Tool):
    is_built_in = False

    def __init__(self, row: RemoteTool) -> None:
        self.row, self.ref, self.name, self.version = row, f"mcp:{row.pk}", row.name, row.version
        self.description, self.parameters = storable(row.accepted["description"]), row.accepted["parameters"]
        self.place = _("%(name)s at %(origin)s") % {"name": row.server.name, "origin": row.server.origin}
        self.effects = effects_of(row, row.server.origin)

    @property
    def edit_path(self) -> str:
        return f"{path_to('mcp:server', self.row.server_id)}#tool-{self.row.pk}"

    def need(self, user: User) -> Need | None:
        return need_of(self.row.server)

    def obstacle(self, user: User) -> str:
        return super().obstacle(user) if self.row.is_reviewed else _("Changed, needs a look")

    def plan(self, user: User, arguments: Json) -> Plan:
        if not self.row.is_reviewed:
            raise self._changed()
        return Plan(_("Sends this to the MCP server %(place)s.") % {"place": self.place}, self.effects)

    def run(self, context: ToolContext, arguments: Json) -> str:
        from skillhub.tools.mcp.remote import session

        server = self.row.server
        try:
            outcome = session.call(self.row, arguments, context.seconds)
        except SignInWanted as refusal:
            _turned_away(server, refusal)
            server.refresh_from_db()
            if need := need_of(server):
                raise NeedsConnection(need) from None
            raise ToolError(f"The sign-in to {server.name} changed just now, so the call was not run.") from None
        except ServerFailed as error:
            raise (OutcomeUnknown if error.maybe_ran and self.effects.writes else ToolError)(str(error)) from None
        if isinstance(outcome, session.NotAsAccepted):
            raise self._set_aside(outcome.definition)
        if outcome.is_error:
            raise ToolError(outcome.text)
        return outcome.text

    def _set_aside(self, definition: Json | None) -> ToolError:
        row = RemoteTool.objects.filter(pk=self.row.pk, version=self.version)
        if definition is None:
            row.update(gone=True)
            return ToolError(f"{self.row.server.name} no longer offers {self.name}, so the call was not run.")
        row.update(**definitions.as_seen(definition), **definitions.trust_withdrawn())
        return self._changed()

    def _changed(self) -> ToolError:
        return ToolError(
            f"{self.row.server.name} has changed the definition of {self.name}, so the call was not run. "
            f"The user can look at the change and accept it under Tools → {self.row.server.name}."
        )
