"""A team's HTTP tool. It runs as the author's own did, with the caller's values in its slots."""

from collections.abc import Mapping
from dataclasses import asdict

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.connectors.needs import Need, NeedsConnection
from skillhub.core.database import release_connection
from skillhub.engine.schema import Json
from skillhub.skillformat import tool_key
from skillhub.tools.base import Plan, ToolContext
from skillhub.tools.http import HttpTool
from skillhub.tools.mcp.models import SWITCHES
from skillhub.tools.models import CustomTool
from skillhub.tools.shared import approval
from skillhub.tools.shared.base import SharedTool, Sheet, schema_text, yes_or_no
from skillhub.tools.shared.models import FrozenTool, SlotValue
from skillhub.tools.shared.redaction import Redaction
from skillhub.tools.shared.slots import Slot, filled, label_in_words
from skillhub.tools.shared.suspicion import is_secret_name

_FLAGS = ("risky", "reads_private", "returns_outside", "sends_out")


def definition_of(tool: CustomTool, redaction: Redaction) -> Json:
    return {
        **{name: getattr(tool, name) for name in ("name", "method", "origin", *_FLAGS)},
        "description": redaction.scrubbed(tool.description),
        "parameters": redaction.scrubbed(tool.parameters),
        "url": redaction.address,
        "headers": redaction.headers,
        "risky": tool.risky or tool.method != "GET",  # Only each user may waive the question for a write.
        "slots": [*map(asdict, redaction.values)],
    }


class SharedHttp(SharedTool):
    def __init__(self, row: FrozenTool) -> None:
        super().__init__(row)
        self.address, self.slots = self.definition["url"], tuple(Slot(**each) for each in self.definition["slots"])
        self._blank = blank = self._filled({slot.id: "blank" for slot in self.slots})
        self.parameters, self.effects = blank.parameters, blank.effects
        self.place, self.remedy = blank.place, blank.remedy

    def _filled(self, values: Mapping[str, str]) -> HttpTool:
        columns = {name: value for name, value in self.definition.items() if name != "slots"}
        columns |= {name: filled(columns[name], self.slots, values) for name in ("url", "headers")}
        # To hide the 1 of X-Debug: 1 wherever it stands would only spoil the result.
        keys = [values[slot.id] for slot in self.slots if len(values[slot.id]) >= 6 or is_secret_name(slot.name)]
        return HttpTool(CustomTool(**columns), keys)

    def _particulars(self) -> Sheet:
        definition = self.definition
        return [
            (gettext_noop("Method"), definition["method"]),
            (gettext_noop("Address"), self.address),
            (gettext_noop("Headers"), definition["headers"]),
            (gettext_noop("Secrets"), "\n".join(slot.label for slot in self.slots)),
            (gettext_noop("Parameters"), schema_text(definition["parameters"])),
            *((SWITCHES[flag], yes_or_no(definition[flag])) for flag in _FLAGS),
        ]

    def values_for(self, user: User) -> dict[str, SlotValue]:
        """The user's own win, and the team's serve only a tool that it has approved."""
        if not self.slots:
            return {}
        stored = SlotValue.objects.filter(team=self.row.team_id, slot__in=[slot.id for slot in self.slots])
        own = stored.filter(user=user, only_for__in=["", tool_key(self.name)]).order_by("only_for")
        found = {row.slot: row for row in own}
        teams = stored.filter(user=None, team__memberships__user=user).exclude(slot__in=found)
        if len(found) < len(self.slots) and teams and approval.is_approved(self.row.team_id, self.ref):
            found |= {row.slot: row for row in teams}
        return found

    def _need_beside(self, values: Mapping[str, SlotValue]) -> Need | None:
        if not (missing := [slot.label for slot in self.slots if slot.id not in values]):
            return None
        why = _("%(name)s needs your own secrets for %(origin)s: %(labels)s.") % {
            "name": self.name,
            "origin": self.effects.origin,
            "labels": ", ".join(map(label_in_words, missing)),
        }
        return self._need(_("Needs your key"), why, _("Enter your key") if len(missing) == 1 else _("Enter your keys"))

    def need(self, user: User) -> Need | None:
        return self._need_beside(self.values_for(user))

    def obstacle(self, user: User) -> str:
        return self._blank.obstacle(user) or super().obstacle(user)

    def certain_failure(self) -> str:
        return self._blank.certain_failure()

    def plan(self, user: User, arguments: Json) -> Plan:
        return self._blank.plan(user, arguments)

    def run(self, context: ToolContext, arguments: Json) -> str:
        values = self.values_for(context.user)
        if need := self._need_beside(values):
            raise NeedsConnection(need)
        tool = self._filled({slot: row.value for slot, row in values.items()})
        release_connection()
        return tool.run(context, arguments)
