"""What a server's page shows of its tools."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from skillhub.skillformat import DiffLine, diff
from skillhub.tools.mcp import definitions
from skillhub.tools.mcp.models import SWITCHES, RemoteTool, Server


@dataclass(frozen=True)
class Entry:
    row: RemoteTool

    @property
    def group(self) -> str:
        if self.row.gone or self.row.problem:
            return "unusable"
        return "accepted" if self.row.is_reviewed else "waiting"

    @property
    def ticket(self) -> str:
        """Names the very definition that was shown, so that Accept cannot accept a later one."""
        return f"{self.row.pk}:{self.row.seen_digest}"

    @property
    def text(self) -> str:
        return definitions.as_text(self.row.seen)

    @property
    def changes(self) -> list[DiffLine]:
        return diff(definitions.as_text(self.row.accepted), self.text, context=len(self.text))

    @property
    def switches(self) -> list[tuple[str, str, bool]]:
        return [(switch, _(label), getattr(self.row, switch)) for switch, label in SWITCHES.items()]


def grouped_tools(server: Server) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {"waiting": [], "accepted": [], "unusable": []}
    for entry in map(Entry, server.tools.all()):
        groups[entry.group].append(entry)
    return groups
