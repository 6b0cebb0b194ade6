"""The tools that every instance has. Importing this needs no database."""

from django.utils.translation import gettext_noop

from skillhub.tools import contacts, conversation, device, gcal, outlook, own_calendar, reminders, web, workspace
from skillhub.tools.base import Tool
from skillhub.tools.health import questions as health
from skillhub.tools.sandbox import built_in as sandbox

FAMILIES: dict[str, list[Tool]] = {
    gettext_noop("Chat"): conversation.TOOLS,
    gettext_noop("Web"): web.TOOLS,
    gettext_noop("Calendar"): own_calendar.TOOLS,
    gettext_noop("Reminders"): reminders.TOOLS,
    gettext_noop("Google Calendar"): gcal.TOOLS,
    "Outlook": outlook.TOOLS,
    gettext_noop("Health"): health.TOOLS,
    gettext_noop("Your device"): device.TOOLS,
    gettext_noop("Contacts"): contacts.TOOLS,
    gettext_noop("Files"): workspace.TOOLS,
    gettext_noop("Code"): sandbox.TOOLS,
}
BUILT_IN = [tool for family in FAMILIES.values() for tool in family]
