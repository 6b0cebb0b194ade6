"""Where a team and a user stand with their slots. It reads no value, so a page can have all of it."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from skillhub.accounts.models import User
from skillhub.teams.models import Team
from skillhub.tools.shared import access, approval
from skillhub.tools.shared.base import SharedTool
from skillhub.tools.shared.models import SlotValue
from skillhub.tools.shared.slots import Slot


@dataclass(frozen=True)
class Standing:
    id: str
    origin: str
    label: str
    tools: list[SharedTool]  # Empty for a value that has outlasted them.
    has_own: bool
    team_secret: SlotValue | None


def _without_values() -> QuerySet[SlotValue]:
    return SlotValue.objects.defer("value")


def _approved_slots(team: Team) -> dict[str, tuple[Slot, list[SharedTool]]]:
    """By id, each with the tools that it is sent by."""
    slots: dict[str, tuple[Slot, list[SharedTool]]] = {}
    for tool in access.by_refs(approval.approved_refs(team.pk)).values():
        for slot in tool.slots:
            slots.setdefault(slot.id, (slot, []))[1].append(tool)
    return slots


def approved_slot(team: Team, slot_id: str) -> Slot | None:
    found = _approved_slots(team).get(slot_id)
    return found[0] if found else None


def of_team(team: Team, user: User) -> list[Standing]:
    stored = _without_values().filter(Q(user=None) | Q(user=user), team=team).select_related("set_by")
    teams = {row.slot: row for row in stored if row.user_id is None}
    own = {row.slot for row in stored if row.user_id}
    names, tools = {row.slot: (row.origin, row.label) for row in stored}, defaultdict(list)
    for slot, users in _approved_slots(team).values():
        names[slot.id], tools[slot.id] = (slot.origin, slot.label), users
    in_order = sorted(names, key=lambda pk: (names[pk], pk))
    return [Standing(pk, *names[pk], tools[pk], pk in own, teams.get(pk)) for pk in in_order]


def of_user(user: User) -> list[SlotValue]:
    """One for each slot, though an author may hold a copy for each of their tools."""
    rows = _without_values().filter(user=user).select_related("team").order_by("team", "origin", "label", "set_at")
    return list({(row.team_id, row.slot): row for row in rows}.values())
