import uuid

from skillhub.audit.models import Event
from skillhub.library.models import Skill
from skillhub.tools import actions
from skillhub.tools.http import HttpTool
from skillhub.tools.shared.actions import freeze

AUTHORS_KEY = "PLANTED-by-the-author"


def own_tool(author, url, name="track", **more):
    return HttpTool(actions.create_tool(actions.Definition(name, url, **more), actor=author))


def bind(tool, number=1):
    """Gives the tool's team a skill that lists it. Number 0 is a proposal's content."""
    skill = Skill.objects.create(team_id=tool.row.team_id, slug=uuid.uuid4().hex, name="Parcels")
    skill.versions.create(number=number, text="# Parcels\nTrack.", bindings={tool.name: tool.ref})
    return skill


def publish(author, team, url, name="track", **more):
    tool = freeze(own_tool(author, url, name, **more), team, actor=author)
    bind(tool)
    return tool


def keyed(author, team, site, name="track"):
    return publish(author, team, f"{site.origin}/{name}", name, headers=f"Authorization: Bearer {AUTHORS_KEY}")


def fill(user, tool, *values, **more):
    typed = {slot.id: value for slot, value in zip(tool.slots, values, strict=True)}
    return user.client.post(f"/tools/shared/{tool.row.pk}/values", typed | more)


def set_team_secret(user, tool, value):
    return user.client.post(f"/teams/{tool.row.team_id}/secrets/{tool.slots[0].id}", {"value": value})


def audited(kind):
    rows = Event.objects.filter(kind=kind).order_by("pk").values_list("user__email", "action", "what")
    return [(email.partition("@")[0], action, what) for email, action, what in rows]
