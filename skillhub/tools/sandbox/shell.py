"""Runs a user's own shell tool."""

from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core.navigation import path_to
from skillhub.engine.schema import Json
from skillhub.tools.base import Look, Plan, Result, ToolContext, ToolError
from skillhub.tools.sandbox import jail, placeholders
from skillhub.tools.sandbox.commands import FILES, SUMMARY, CommandTool
from skillhub.tools.sandbox.models import ShellTool

PREFIX = "shell:"


class OwnCommand(CommandTool):
    is_built_in = False
    # Not bash, which runs what it finds in a value such as a[$(…)] wherever it expects a number or a variable's name.
    shell = "dash"

    def __init__(self, row: ShellTool) -> None:
        self.row, self.ref, self.name, self.version = row, f"{PREFIX}{row.pk}", row.name, row.version
        self.description = row.description
        files = {"files": FILES} if row.takes_files else {}
        self.parameters = row.parameters | {"properties": row.parameters["properties"] | files}

    @property
    def edit_path(self) -> str:
        return path_to("sandbox:edit", self.row.pk)

    def _job(self, arguments: Json) -> jail.Job:
        template = placeholders.read(self.row.command, list(self.row.parameters["properties"]))
        try:
            return jail.Job(template.script, environment=template.environment(arguments))
        except ValueError as error:
            raise ToolError(str(error)) from None

    def _paths(self, arguments: Json) -> list[str]:
        return list(arguments.get("files", [])) if self.row.takes_files else []

    def plan(self, user: User, arguments: Json) -> Plan:
        effects = self.effects_with(user, self._paths(arguments))
        self._job(arguments)
        return Plan(_(SUMMARY), effects, Look("code", {"label": _("Command"), "code": self.row.command}, covers=()))

    def run(self, context: ToolContext, arguments: Json) -> Result:
        return self.execute(context, self._job(arguments), self._paths(arguments))
