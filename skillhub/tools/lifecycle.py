"""Changing, deleting and restoring a tool that a user made, HTTP or shell."""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from skillhub.audit import log
from skillhub.tools import naming
from skillhub.tools.models import CustomTool
from skillhub.tools.sandbox.models import ShellTool

OwnTool = CustomTool | ShellTool


def change(tool: OwnTool, columns: dict[str, Any]) -> None:
    if any(getattr(tool, name) != value for name, value in columns.items()):  # A new version voids waiting calls.
        with naming.kept_unique(tool.owner_id, columns["name"]):
            _update(tool, version=F("version") + 1, **columns)
            log.record(tool.owner, "tool.changed", columns["name"])


@transaction.atomic
def delete_tool(tool: OwnTool) -> None:
    _update(tool, deleted_at=timezone.now())
    log.record(tool.owner, "tool.deleted", tool.name)


def restore_tool(tool: OwnTool) -> None:
    with naming.kept_unique(tool.owner_id, tool.name):
        _update(tool, deleted_at=None)
        log.record(tool.owner, "tool.restored", tool.name)


def _update(tool: OwnTool, **columns: Any) -> None:
    type(tool).objects.filter(pk=tool.pk).update(**columns)
