from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.core.errors import blamed_on
from skillhub.core.text import storable, with_unix_lines
from skillhub.core.undo import UNDO_PERIOD
from skillhub.engine.schema import Json, checked_schema
from skillhub.skillformat import tool_key
from skillhub.tools import lifecycle, naming
from skillhub.tools.sandbox import placeholders
from skillhub.tools.sandbox.models import ShellTool

MAX_COMMAND = 8000


@dataclass(frozen=True)
class Definition:
    name: str
    command: str
    description: str = ""
    parameters: Json = field(default_factory=dict)
    takes_files: bool = False


def create_tool(definition: Definition, *, actor: User) -> ShellTool:
    checked = columns(definition)
    with naming.kept_unique(actor.pk, checked["name"]):
        log.record(actor, "tool.created", checked["name"])
        return ShellTool.objects.create(owner=actor, **checked)


def change_tool(tool: ShellTool, definition: Definition) -> None:
    lifecycle.change(tool, columns(definition))


def purge_deleted_shell_tools() -> None:
    ShellTool.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()


def columns(definition: Definition) -> dict[str, Any]:
    """As it would be stored. Raises ValidationError."""
    with blamed_on("name"):
        name = naming.checked_name(definition.name.strip())
    with blamed_on("description"):
        description = naming.checked_description(definition.description)
    with blamed_on("parameters", _("The parameters cannot be used: {}.")):
        parameters: Json = checked_schema(definition.parameters) | {"additionalProperties": False}
    with blamed_on("command"):
        command = _checked_command(with_unix_lines(definition.command).strip(), list(parameters["properties"]))
    if definition.takes_files and "files" in parameters["properties"]:
        raise ValidationError({"takes_files": _("This adds a parameter named files. Give yours another name.")})
    checked = {"name": name, "description": description, "parameters": parameters, "command": command}
    return checked | {"key": tool_key(name), "takes_files": definition.takes_files}


def _checked_command(command: str, names: list[str]) -> str:
    if not 0 < len(command) <= MAX_COMMAND:
        raise ValueError(_("The command must have between 1 and %(limit)s characters.") % {"limit": f"{MAX_COMMAND:,}"})
    used = placeholders.read(command, names).variables
    if unused := [name for name in names if name not in used]:
        raise ValueError(
            _("The command does not use {%(unused)s}. Put it in, or remove that parameter.") % {"unused": unused[0]}
        )
    return storable(command)
