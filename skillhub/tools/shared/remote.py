"""A team's MCP tool. It runs through the caller's own server at the same origin, under the caller's switches."""

import json
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.connectors.needs import Need, NeedsConnection
from skillhub.core.database import release_connection
from skillhub.core.text import storable
from skillhub.engine.schema import Json
from skillhub.tools.base import Plan, ToolContext
from skillhub.tools.mcp import access
from skillhub.tools.mcp.models import RemoteTool, Server
from skillhub.tools.mcp.tool import McpTool, effects_of, need_of
from skillhub.tools.shared.base import SharedTool, Sheet, schema_text
from skillhub.tools.shared.models import FrozenTool


def definition_of(tool: RemoteTool) -> Json:
    where = {"name": tool.name, "origin": tool.server.origin, "remote_name": tool.remote_name}
    return {**tool.accepted, **where, "digest": tool.accepted_digest}


class SharedRemote(SharedTool):
    def __init__(self, row: FrozenTool) -> None:
        super().__init__(row)
        self.description, self.parameters = storable(self.description), self.definition["parameters"]
        self.address = self.definition["origin"]
        self.place = _("MCP server at %(address)s") % {"address": self.address}
        self.effects = effects_of(RemoteTool(), self.address)  # The switches as they start out.

    def _particulars(self) -> Sheet:
        claims = self.definition["claims"]
        return [
            (gettext_noop("MCP server"), self.address),
            (gettext_noop("Its name there"), storable(self.definition["remote_name"])),
            (gettext_noop("Parameters"), storable(schema_text(self.parameters))),
            (gettext_noop("The server claims"), storable(json.dumps(claims, ensure_ascii=False)) if claims else ""),
        ]

    def counterpart(self, user: User) -> RemoteTool | None:
        """The same tool on a server of the user's, defined exactly as the team has it. It may await their accepting."""
        listed = access.remote_tools(user).filter(
            server__origin=self.address,
            remote_name=self.definition["remote_name"],
            seen_digest=self.definition["digest"],
            gone=False,
        )
        # With two accounts at one service, the name tells which the author meant.
        rows = listed.select_related("server").order_by("pk")
        return min(rows, key=lambda row: (not row.is_reviewed, row.name != self.name), default=None)

    def server_of(self, user: User) -> Server | None:
        return access.own_servers(user).filter(origin=self.address).order_by("-turned_away", "pk").first()

    def need(self, user: User) -> Need | None:
        return self._need_beside(self.counterpart(user), user)

    def _need_beside(self, tool: RemoteTool | None, user: User) -> Need | None:
        if not (server := tool.server if tool else self.server_of(user)):
            why = _("%(name)s runs through your own connection to the MCP server at %(address)s.") % {
                "name": self.name,
                "address": self.address,
            }
            return self._need(_("Server not added"), why, _("Add the server"))
        if need := need_of(server):
            return need
        if not tool:
            why = _(
                "Your server %(name)s does not list %(self_name)s as the team has it. Refresh its list. If the "
                "server has changed the tool, the skill must be published again."
            ) % {"name": server.name, "self_name": self.name}
            return self._need(_("Not on your server"), why, _("Open %(name)s") % {"name": server.name})
        if not tool.is_reviewed:
            why = _("You have yet to accept %(name)s from your server %(server_name)s.") % {
                "name": self.name,
                "server_name": server.name,
            }
            return self._need(_("Not accepted"), why, _("Look at the tool"))
        return None

    def set_up_path(self, after: str, user: User) -> str:
        if self.counterpart(user):
            return super().set_up_path(after, user)
        if server := self.server_of(user):
            return reverse("mcp:server", args=[server.pk])
        return f"{reverse('mcp:new')}?{urlencode({'origin': self.address, 'next': after})}"

    def plan(self, user: User, arguments: Json) -> Plan:
        if (tool := self.counterpart(user)) and tool.is_reviewed:
            return McpTool(tool).plan(user, arguments)
        return Plan(_("Sends this to the %(place)s.") % {"place": self.place}, self.effects)

    def run(self, context: ToolContext, arguments: Json) -> str:
        tool = self.counterpart(context.user)
        if need := self._need_beside(tool, context.user):
            raise NeedsConnection(need)
        assert tool
        release_connection()
        return McpTool(tool).run(context, arguments)
