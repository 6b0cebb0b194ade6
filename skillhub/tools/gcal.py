"""Google Calendar."""

from skillhub.connectors import grants
from skillhub.connectors.clients import google, google_calendar
from skillhub.tools.calendars import calendar_tools
from skillhub.tools.calendars.source import CalendarService

TOOLS = calendar_tools(
    CalendarService(
        prefix="gcal",
        title="Google",
        origin=google.ORIGIN,
        need=lambda user: grants.need(user, "google", google_calendar.SCOPES),
        account=lambda user: grants.account_of(user, "google"),
        client=google_calendar.GoogleCalendar,
    )
)
