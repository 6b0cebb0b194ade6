from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.audit.models import Event
from skillhub.core.errors import blamed_on
from skillhub.core.undo import UNDO_PERIOD
from skillhub.engine.schema import Json, checked_schema
from skillhub.skillformat import tool_key
from skillhub.tools import address, lifecycle, naming, pages
from skillhub.tools.layout import Layout
from skillhub.tools.models import METHODS, ApiDocument, CustomTool

SAVED_HEADERS_STAY = gettext_noop("Saved headers never go to another server. Enter or remove them.")


@dataclass(frozen=True)
class Definition:
    name: str
    url: str = field(repr=False)
    description: str = ""
    method: str = "GET"
    parameters: Json = field(default_factory=dict)
    headers: str = field(default="", repr=False)
    risky: bool | None = None  # By default, anything but GET.
    reads_private: bool = True
    returns_outside: bool = True
    sends_out: bool = True


def create_tool(definition: Definition, *, actor: User) -> CustomTool:
    with naming.kept_unique(actor.pk, definition.name):
        tool = CustomTool.objects.create(owner=actor, **_columns(definition))
        log.record(actor, "tool.created", tool.name)
        return tool


def create_tools(tools: list[CustomTool], *, actor: User) -> None:
    """All or none. Each comes from `unsaved_tool`."""
    with naming.kept_unique(actor.pk, "like one of these"):
        CustomTool.objects.bulk_create(tools)
        Event.objects.bulk_create(log.event(actor, "tool.created", tool.name) for tool in tools)


def unsaved_tool(definition: Definition, *, actor: User) -> CustomTool:
    return CustomTool(owner=actor, **_columns(definition))


def change_tool(tool: CustomTool, definition: Definition) -> None:
    lifecycle.change(tool, _columns(definition))


def purge_deleted_tools() -> None:
    """With them goes whatever else tools keep only for a while."""
    CustomTool.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()
    ApiDocument.objects.filter(read_at__lt=timezone.now() - UNDO_PERIOD).delete()
    pages.purge_old_pages()


def _columns(definition: Definition) -> dict[str, Any]:
    checks: dict[str, Callable[[], Any]] = {
        "name": lambda: naming.checked_name(definition.name.strip()),
        "description": lambda: naming.checked_description(definition.description),
        "method": lambda: _checked_method(definition.method.strip().upper()),
        "url": lambda: address.origin_of(definition.url.strip()),
        "headers": lambda: address.read_secrets(definition.headers),
        "parameters": lambda: _checked_parameters(definition.parameters, definition.url),
    }
    checked, problems = {}, {}
    for name, check in checks.items():
        try:
            checked[name] = check()
        except ValueError as error:
            problems[name] = str(error)
    if problems:
        raise ValidationError(problems)
    _check_layout(checked["method"], definition.url, checked["parameters"], checked["headers"])
    return {
        **asdict(definition),
        **checked,
        "key": tool_key(checked["name"]),
        "url": definition.url.strip(),
        "origin": checked["url"],
        "headers": definition.headers.strip(),
        "risky": checked["method"] != "GET" if definition.risky is None else definition.risky,
    }


def _check_layout(method: str, url: str, schema: Json, secrets: address.Secrets) -> None:
    with blamed_on():
        taken = Layout(method, url, schema).taken_by(secrets)
    if taken:
        raise ValidationError(
            _("The parameter %(taken)s has the name of a secret. Remove one of the two.") % {"taken": taken[0]}
        )


def _checked_method(method: str) -> str:
    if method not in METHODS:
        raise ValueError(_("The method must be one of %(names)s.") % {"names": ", ".join(METHODS)})
    return method


def _checked_parameters(parameters: Json, url: str) -> Json:
    """A placeholder that the schema leaves out becomes a required piece of text."""
    try:
        schema = checked_schema(parameters)
    except ValueError as error:
        raise ValueError(_("The parameters are not a usable JSON Schema: %(error)s.") % {"error": error}) from None
    if missing := [name for name in address.placeholders(url) if name not in schema["properties"]]:
        schema["properties"] = schema["properties"] | {name: {"type": "string"} for name in missing}
        schema["required"] = list(dict.fromkeys([*schema.get("required", []), *missing]))
    return schema
