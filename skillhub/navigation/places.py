"""The pages that the sidebar and the command palette lead to."""

from typing import NamedTuple

from django.utils.translation import gettext, gettext_noop

from skillhub.accounts.models import User
from skillhub.people.templatetags.people import TABS as ADMIN_TABS


class Place(NamedTuple):
    english: str
    path: str
    icon: str
    about: str = ""  # Shown in the palette, and searched there.
    apps: tuple[str, ...] = ()  # Those whose pages belong to it.

    @property
    def title(self) -> str:
        return gettext(self.english)

    @property
    def hint(self) -> str:
        return gettext(self.about) if self.about else ""


_ = gettext_noop
NEW_CHAT = Place(_("New chat"), "/", "plus")
NEW_SKILL = Place(_("New skill"), "/skills/new", "plus")
SKILLS = Place(
    _("Skills"), "/skills", "skill", _("Yours and the built-in ones"), ("library", "agents", "studio", "transfer")
)
LIBRARY = Place(_("Library"), "/library", "book", _("What your teams share"), ("sharing",))
REVIEWS = Place(_("Reviews"), "/reviews", "check", _("Proposals for your teams"))
TEAMS = Place(_("Teams"), "/teams", "team", _("Members and invitations"))
ACTIVITY = Place(_("Activity"), "/audit", "log", _("What was done in your name"), ("activity",))
ADMINISTRATION = Place(_("Administration"), "/models", "model", apps=("manage",))
_FOR_SKILLS = (
    Place(_("Tools"), "/tools", "tool", _("HTTP, MCP and shell"), ("tools", "mcp", "sandbox", "shared")),
    Place(_("Connections"), "/connections", "link", _("Google, Microsoft and CalDAV"), ("connectors", "dav")),
)
_OWN = (
    Place(_("Files"), "/files", "folder", apps=("files",)),
    Place(_("Personal"), "/calendar", "calendar", apps=("personal", "events", "reminders", "contacts", "health")),
    Place(_("Shortcuts"), "/shortcuts", "bolt", _("Saved and scheduled prompts"), ("shortcuts",)),
)
_SEARCH_CHATS = Place(_("Search chats"), "/chats/search", "search")
_WITHIN = (
    Place(_("Agents"), "/agents", "agent"),
    Place(_("Projects"), "/projects", "folder"),
    Place(_("Calendar"), "/calendar", "calendar"),
    Place(_("Reminders"), "/reminders", "bell"),
    Place(_("Contacts"), "/contacts", "user"),
    Place(_("Health"), "/health", "log"),
    Place(_("Privacy"), "/privacy", "sliders", _("What skills may read")),
    Place(_("Routing"), "/skills/routing", "skill", _("Which skill a message picks")),
    Place(_("Import"), "/import", "up"),
    Place(_("Export"), "/export", "download"),
    Place(_("Notifications"), "/notifications", "bell"),
    Place(_("Devices"), "/notifications/devices", "bell", _("Push notifications")),
    Place(_("Account"), "/account", "user", _("Settings: password, language, time zone and API tokens")),
    Place(_("Token use"), "/account/usage", "log"),
    Place(_("API reference"), "/api/v1/docs", "book"),
    Place(_("New agent"), "/agents/new", "plus"),
    Place(_("New tool"), "/tools/new", "plus"),
    Place(_("New shortcut"), "/shortcuts/new", "plus"),
    Place(_("New event"), "/calendar/new", "plus"),
    Place(_("New contact"), "/contacts/new", "plus"),
)
_BY_APP = {app: each for each in (SKILLS, LIBRARY, ACTIVITY, ADMINISTRATION, *_FOR_SKILLS, *_OWN) for app in each.apps}
_BY_FIRST_PART = {"admin": ADMINISTRATION, "reviews": REVIEWS, "teams": TEAMS, "mirrors": TEAMS}


def under_more(user: User) -> list[tuple[Place, ...]]:
    """In groups."""
    groups = [_FOR_SKILLS, (*_OWN, _SEARCH_CHATS), (TEAMS, REVIEWS, ACTIVITY)]
    return [*groups, (ADMINISTRATION,)] if user.is_admin else groups


def section_of(path: str, app: str) -> Place | None:
    if path == _SEARCH_CHATS.path:
        return _SEARCH_CHATS
    return _BY_FIRST_PART.get(path.split("/")[1]) or _BY_APP.get(app)


def every_place(user: User) -> list[Place]:
    """The most used first."""
    sections = [each for group in under_more(user) for each in group if each is not ADMINISTRATION]
    admin = [Place(title, path, "model", ADMINISTRATION.english) for title, path in ADMIN_TABS.items()]
    return [NEW_CHAT, NEW_SKILL, SKILLS, LIBRARY, *sections, *_WITHIN, *(admin if user.is_admin else ())]
