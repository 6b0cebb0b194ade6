from skillhub.teams.access import teams_of
from skillhub.tools import actions
from skillhub.tools.http import HttpTool
from skillhub.tools.shared.actions import freeze


def ids(user):
    row = actions.unsaved_tool(actions.Definition("track", "https://parcels.example/?key=mine"), actor=user)
    tool = freeze(HttpTool(row), teams_of(user).first(), actor=user)
    return {"shared_tool_id": tool.row.pk, "slot_id": tool.slots[0].id}
