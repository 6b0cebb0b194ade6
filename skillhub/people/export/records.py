"""The rows that are exported as plain lists. A column is left out unless it is named here, as each secret is."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db.models import Model

from skillhub.accounts.models import User
from skillhub.people.batches import ids_of
from skillhub.people.export.archive import Entry, json_list

EFFECTS = "risky reads_private returns_outside sends_out"


@dataclass(frozen=True)
class Listing:
    model: str  # By its label, since some belong to apps that this one may not import.
    user: str  # The lookup that leads from a row to its user.
    columns: str

    def rows(self, user: User) -> Iterator[dict[str, Any]]:
        rows = apps.get_model(self.model).objects.all()
        for ids in ids_of(rows.filter(**{self.user: user}), 100):
            for row in rows.filter(pk__in=ids).order_by("pk").values(*self.columns.split()):
                yield {name.replace("__", "_"): value for name, value in row.items()}


LISTINGS = {
    "api-tokens": Listing("accounts.ApiToken", "user", "name scopes created_at last_used_at expires_at"),
    "sign-ins": Listing("signin.Identity", "user", "provider__title label created_at"),
    "notifications": Listing("accounts.Notification", "user", "text path created_at read"),
    "permissions": Listing("personal.Permission", "user", "kind granted_at"),
    "reminders": Listing("reminders.Reminder", "user", "title notes due_at is_done deleted_at text"),
    "token-use": Listing("metering.Use", "user", "day model purpose calls input output estimated"),
    "token-limit": Listing("metering.Limit", "user", "tokens period"),
    "devices": Listing("webapp.Device", "user", "label created_at reached_at"),
    "shortcuts": Listing(
        "shortcuts.Shortcut",
        "owner",
        "id name prompt default_input tools model_id pinned agent_id project_id timing paused next_at deleted_at",
    ),
    "shortcut-runs": Listing("shortcuts.Run", "shortcut__owner", "shortcut chat cause state error times created_at"),
    "connections": Listing("connectors.Grant", "user", "client account scopes last_used_at has_ended"),
    "deleted-events": Listing("events.DeletedEvent", "user", "text deleted_at"),
    "contacts": Listing("contacts.Contact", "owner", "place__name card deleted_at"),
    "dav/account": Listing("dav.Account", "user", "address username connected_at last_used_at is_refused"),
    "dav/collections": Listing("dav.Place", "account__user", "purpose name url is_chosen"),
    "health/imports": Listing("health.Import", "owner", "name size state spans report created_at deleted_at"),
    "tools/http": Listing(
        "tools.CustomTool", "owner", f"name description method origin parameters {EFFECTS} deleted_at"
    ),
    "tools/shell": Listing("sandbox.ShellTool", "owner", "name description command parameters takes_files deleted_at"),
    "tools/mcp-servers": Listing("mcp.Server", "owner", "name origin uses_oauth deleted_at"),
    "tools/mcp": Listing("mcp.RemoteTool", "server__owner", f"server__name name accepted writes {EFFECTS}"),
    "tools/on-for-every-chat": Listing("chat.EveryChatTool", "owner", "tool_ref"),
    "tools/always-allowed": Listing("chat.Allowance", "owner", "tool origin chat skill__name created_at"),
    "tools/keys": Listing("shared.SlotValue", "user", "team__name origin label only_for set_at"),
    "projects": Listing("chat.Project", "owner", "id name tools agent pinned skills_off created_at deleted_at"),
    "skill-settings/own": Listing("library.Skill", "owner", "id slug name source deleted_at"),
    "skill-settings/enabled": Listing("library.Enabled", "user", "skill__name skill__team__name"),
    "skill-settings/examples": Listing(
        "library.Example", "user", "skill__name skill__team__name text created_at deleted_at"
    ),
    "skill-settings/followed": Listing(
        "library.Subscription", "user", "skill__name skill__team__name version__number follows"
    ),
    "skill-settings/test-runs": Listing("evals.Run", "owner", "id name state passed repeats problem created_at"),
    "skill-settings/test-results": Listing(
        "evals.Result", "item__run__owner", "item__run item__case side__kind side__number verdict findings transcript"
    ),
    "teams/memberships": Listing("teams.Membership", "user", "team__name role accepted created_at"),
    "teams/invitations": Listing("teams.Invitation", "maker", "team__name role email uses expires_at"),
    "teams/secrets": Listing("shared.SlotValue", "set_by", "team__name origin label set_at"),
    "teams/feeds": Listing("feeds.Feed", "membership__user", "membership__team__name name created_at last_used_at"),
    "teams/mirrors": Listing("mirrors.Mirror", "keeper", "team__name label ref folder minutes paused deleted_at"),
    "teams/published": Listing("sharing.Listing", "author", "skill__team__name skill__name published_at"),
    "teams/editing": Listing("sharing.Listing", "editors", "skill__team__name skill__name"),
    "teams/proposals": Listing(
        "sharing.Proposal", "proposer", "id skill__team__name skill__name note state created_at content__text"
    ),
    "teams/reviews": Listing("sharing.Proposal", "reviewer", "id skill__team__name skill__name state decided_at"),
    "teams/comments": Listing("sharing.Comment", "author", "proposal proposal__skill__name text created_at"),
}


def records(user: User) -> Iterator[Entry]:
    return ((f"{name}.json", json_list(listing.rows(user))) for name, listing in LISTINGS.items())


def columns_of(row: Model, names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names.split()}
