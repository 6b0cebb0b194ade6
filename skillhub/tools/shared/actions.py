"""Gives a team its own copy of a tool."""

import hashlib
import json

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.engine.schema import Json
from skillhub.teams.access import role_in
from skillhub.teams.models import Team
from skillhub.tools.base import Tool
from skillhub.tools.http import HttpTool
from skillhub.tools.mcp.tool import McpTool
from skillhub.tools.sandbox.shell import OwnCommand
from skillhub.tools.shared import access, http, remote, shell, values
from skillhub.tools.shared.base import SharedTool
from skillhub.tools.shared.models import FrozenTool
from skillhub.tools.shared.redaction import Redaction


@transaction.atomic
def freeze(tool: Tool, team: Team, *, actor: User) -> Tool:
    """The same definition gives the same copy, whatever its secrets. Those are kept for the actor's own calls."""
    if tool.is_built_in or (isinstance(tool, SharedTool) and tool.row.team_id == team.pk):
        return tool
    if not role_in(team, actor):
        raise PermissionDenied(_("Only a member can share a tool with a team."))
    match tool:
        case HttpTool() if tool.row.owner_id == actor.pk:
            redaction = Redaction(tool.row)
            values.keep_for_author(team, tool.row.key, redaction.values, actor=actor)
            return _stored(team, "http", http.definition_of(tool.row, redaction))
        case OwnCommand() if tool.row.owner_id == actor.pk:
            return _stored(team, "shell", shell.definition_of(tool.row))
        case McpTool() if tool.row.server.owner_id == actor.pk:
            return _stored(team, "mcp", remote.definition_of(tool.row))
        case SharedTool() if role_in(tool.row.team_id, actor):
            return _stored(team, tool.kind, tool.definition)
    raise PermissionDenied(_("Only your own tools and those of your teams can be shared."))


def _stored(team: Team, kind: str, definition: Json) -> SharedTool:
    digest = hashlib.sha256(json.dumps([kind, definition], sort_keys=True).encode()).hexdigest()
    columns = {"kind": kind, "definition": definition}
    return access.tool_of(FrozenTool.objects.get_or_create(team=team, digest=digest, defaults=columns)[0])
