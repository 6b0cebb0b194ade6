"""The user's contacts, in Skillhub or on their CardDAV server."""

from skillhub.tools.base import Tool
from skillhub.tools.contacts.changing import Delete, Upsert
from skillhub.tools.contacts.finding import SERVICE, Search

TOOLS: list[Tool] = [Search(SERVICE), Upsert(SERVICE), Delete(SERVICE)]
