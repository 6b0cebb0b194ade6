"""Outlook's calendar and mail."""

from dataclasses import replace

from skillhub.connectors import grants
from skillhub.connectors.clients import graph, outlook_calendar, outlook_mail
from skillhub.tools import mail
from skillhub.tools.calendars import calendar_tools
from skillhub.tools.calendars.source import CalendarService
from skillhub.tools.connected import Service

_CALENDAR = CalendarService(
    prefix="outlook",
    title="Outlook",
    origin=graph.ORIGIN,
    need=lambda user: grants.need(user, "microsoft", outlook_calendar.SCOPES),
    account=lambda user: grants.account_of(user, "microsoft"),
    renamed={"time_min": "start", "time_max": "end", "description": "body"},
    client=outlook_calendar.OutlookCalendar,
)
_MAILBOX = Service(
    prefix="outlook",
    title="Outlook",
    origin=graph.ORIGIN,
    need=lambda user: grants.need(user, "microsoft", outlook_mail.MAILBOX_SCOPES),
    account=_CALENDAR.account,
)
_OUTBOX = replace(_MAILBOX, need=lambda user: grants.need(user, "microsoft", outlook_mail.SEND_SCOPES))

TOOLS = [
    *calendar_tools(_CALENDAR),
    mail.ListMail(_MAILBOX),
    mail.SearchMail(_MAILBOX),
    mail.ReadMail(_MAILBOX),
    mail.DraftMail(_MAILBOX),
    mail.SendMail(_OUTBOX),
]
