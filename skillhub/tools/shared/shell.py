"""A team's shell tool. It runs in the caller's sandbox, with the caller's files."""

from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.engine.schema import Json
from skillhub.tools.base import Plan, Result, ToolContext
from skillhub.tools.sandbox.models import ShellTool
from skillhub.tools.sandbox.shell import OwnCommand
from skillhub.tools.shared.base import SharedTool, Sheet, schema_text, yes_or_no
from skillhub.tools.shared.models import FrozenTool


def definition_of(tool: ShellTool) -> Json:
    return {name: getattr(tool, name) for name in ("name", "description", "command", "parameters", "takes_files")}


class SharedCommand(SharedTool):
    def __init__(self, row: FrozenTool) -> None:
        super().__init__(row)
        self._command = command = OwnCommand(ShellTool(**self.definition))
        self.parameters, self.effects, self.place = command.parameters, command.effects, command.place

    def _particulars(self) -> Sheet:
        return [
            (gettext_noop("Command"), self.definition["command"]),
            (gettext_noop("Parameters"), schema_text(self.definition["parameters"])),
            (gettext_noop("Takes workspace files"), yes_or_no(self.definition["takes_files"])),
        ]

    def obstacle(self, user: User) -> str:
        return self._command.obstacle(user)

    def plan(self, user: User, arguments: Json) -> Plan:
        return self._command.plan(user, arguments)

    def run(self, context: ToolContext, arguments: Json) -> Result:
        return self._command.run(context, arguments)
