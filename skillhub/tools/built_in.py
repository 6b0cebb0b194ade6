"""The tools that every instance has. Importing this needs no database."""

from skillhub.tools import contacts, conversation, device, gcal, outlook, own_calendar, reminders, web, workspace
from skillhub.tools.base import Tool
from skillhub.tools.health import questions as health
from skillhub.tools.sandbox import built_in as sandbox

FAMILIES: dict[str, list[Tool]] = {
    "Chat": conversation.TOOLS,
    "Web": web.TOOLS,
    "Calendar": own_calendar.TOOLS,
    "Reminders": reminders.TOOLS,
    "Google Calendar": gcal.TOOLS,
    "Outlook": outlook.TOOLS,
    "Health": health.TOOLS,
    "Your device": device.TOOLS,
    "Contacts": contacts.TOOLS,
    "Files": workspace.TOOLS,
    "Code": sandbox.TOOLS,
}
BUILT_IN = [tool for family in FAMILIES.values() for tool in family]
