"""The user's reminders, in Skillhub or on their CalDAV server. `reminders_create` is as PhoneClaw has it."""

from skillhub.connectors.dav.models import Purpose
from skillhub.personal.models import Kind
from skillhub.tools.base import Tool
from skillhub.tools.connected import Service
from skillhub.tools.own_store import OwnStore
from skillhub.tools.reminders.tools import Complete, Create, Delete, List, Update

_SERVICE = OwnStore(Kind.REMINDERS, Purpose.REMINDERS).service(
    Service, prefix="reminders", title="Reminders", origin="your reminders"
)
TOOLS: list[Tool] = [List(_SERVICE), Create(_SERVICE), Complete(_SERVICE), Update(_SERVICE), Delete(_SERVICE)]
