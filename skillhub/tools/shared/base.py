"""What every tool of a team's has."""

import json
from abc import abstractmethod
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.connectors.needs import Need
from skillhub.engine.schema import Json
from skillhub.tools.base import Tool
from skillhub.tools.shared.models import PREFIX, FrozenTool, SlotValue
from skillhub.tools.shared.slots import Slot

Sheet = list[tuple[str, str]]


class SharedTool(Tool):
    is_built_in = False
    address = ""  # With a mark for each slot. Empty for a command.
    slots: tuple[Slot, ...] = ()

    def __init__(self, row: FrozenTool) -> None:
        self.row, self.ref, self.kind, self.definition = row, f"{PREFIX}{row.pk}", row.kind, row.definition
        self.name, self.description = self.definition["name"], self.definition["description"]

    @property
    def sheet(self) -> Sheet:
        """All that a reviewer must see, as labels and plain text."""
        lines = [
            (gettext_noop("Name"), self.name),
            (gettext_noop("Description"), self.description),
            *self._particulars(),
        ]
        return [(label, text) for label, text in lines if text]

    @abstractmethod
    def _particulars(self) -> Sheet: ...

    def values_for(self, user: User) -> dict[str, SlotValue]:
        """What would fill the slots in a call by this user, by the slots' ids."""
        return {}

    def gets_team_secret(self) -> bool:
        """Whether one that is set already would fill a slot, once this tool is approved."""
        ids = [slot.id for slot in self.slots]
        return bool(ids) and SlotValue.objects.filter(team=self.row.team_id, user=None, slot__in=ids).exists()

    def _need(self, state: str, why: str, button: str) -> Need:
        return Need(state, why, button, reverse("shared:connect", args=[self.row.pk]))

    def set_up_path(self, after: str, user: User) -> str:
        return reverse("shared:tool", args=[self.row.pk]) + (f"?{urlencode({'next': after})}" if after else "")


def yes_or_no(flag: bool) -> str:
    return gettext_noop("Yes") if flag else gettext_noop("No")


def schema_text(schema: Json) -> str:
    """A line for each parameter, and one for the rest of the schema."""
    rest = {keyword: rule for keyword, rule in schema.items() if keyword != "properties"}
    lines = [f"{name}: {json.dumps(rules, ensure_ascii=False)}" for name, rules in schema["properties"].items()]
    return "\n".join([*lines, json.dumps(rest, ensure_ascii=False)])
