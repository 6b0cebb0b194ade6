from django.dispatch import receiver

from skillhub.accounts.models import User
from skillhub.teams.models import Team
from skillhub.teams.signals import left
from skillhub.tools.mcp.models import Server
from skillhub.tools.mcp.signals import server_changed
from skillhub.tools.shared import access, values


@receiver(left)
def erase_values(team: Team, user: User, **_: object) -> None:
    values.erase(team, user)


@receiver(server_changed)
def look_at_waiting_calls(server: Server, **_: object) -> None:
    """A call of a team's MCP tool may now run, or its card may have the next step to offer."""
    if access.frozen_tools(server.owner).filter(kind="mcp").exists():
        values.carry_on([server.owner])
