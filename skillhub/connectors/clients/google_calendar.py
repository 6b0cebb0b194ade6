"""The user's main Google calendar."""

import html
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from http import HTTPStatus
from uuid import UUID
from zoneinfo import ZoneInfo

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Change, Event, Period, Span, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.connectors.clients.google import ORIGIN, GoogleSession
from skillhub.connectors.clients.session import GONE, ServiceError, address
from skillhub.engine.schema import Json

SCOPES = ("calendar.events",)
EVENTS = f"{ORIGIN}/calendar/v3/calendars/primary/events"
TELL_GUESTS = {"sendUpdates": "all"}  # Or Google tells nobody.
# Narrow enough to leave <bo@example.com> in a description that is plain text.
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9-]*(?:\s[^<>]*)?/?>")


class GoogleCalendar:
    def __init__(self, user: User, seconds: float) -> None:
        self._session = GoogleSession(user, SCOPES, seconds)

    def list(self, period: Period, query: str = "") -> Iterator[Event]:
        window = {"timeMin": period.start.isoformat(), "timeMax": period.end.isoformat()}
        url = address(EVENTS, query=window | {"singleEvents": "true", "orderBy": "startTime", "q": query})
        return filter(None, map(_event, self._session.items(url, "items")))

    def get(self, event_id: str) -> Event | None:
        return _event(self._session.get(address(EVENTS, event_id)))

    def create(self, event: Event, repeat: Repeat | None, zone: ZoneInfo, key: UUID) -> str:
        body = {"id": key.hex, **_texts(event.title, event.place or None, event.notes or None)}
        body |= {"start": _moment(event.span.start, zone), "end": _moment(event.span.end, zone)}
        if event.guests:
            body["attendees"] = [{"email": guest} for guest in event.guests]
        if repeat:
            body["recurrence"] = [repeat.rrule(zone, all_day=event.span.all_day)]
        url = address(EVENTS, query=TELL_GUESTS if event.guests else {})
        if "error" in self._session.send("POST", url, body, done_before=[HTTPStatus.CONFLICT]) and not self.get(
            key.hex
        ):
            raise ServiceError("This event was created earlier, and has been deleted since.")
        return key.hex

    def update(self, event: Event, change: Change, zone: ZoneInfo) -> None:
        body = _texts(change.title, change.place, change.notes)
        if change.span:
            # A patch merges objects, and an event cannot have both a date and a time.
            blank = {"date": None, "dateTime": None}
            body |= {"start": blank | _moment(change.span.start, zone), "end": blank | _moment(change.span.end, zone)}
        if change.invite or change.uninvite:
            # It replaces arrays, so those who stay go back whole, with their answers.
            staying = [each for each in event.record.get("attendees", ()) if change.keeps(each.get("email", ""))]
            body["attendees"] = staying + [{"email": guest} for guest in change.newcomers(event)]
        url = address(EVENTS, event.id, TELL_GUESTS)
        self._session.send("PATCH", url, body, headers={"If-Match": event.record["etag"]})

    def delete(self, event: Event) -> None:
        self._session.send("DELETE", address(EVENTS, event.id, TELL_GUESTS), done_before=GONE)


def _texts(title: str | None, place: str | None, notes: str | None) -> Json:
    if notes and ("<" in notes or html.unescape(notes) != notes):  # Google reads a description as HTML.
        notes = html.escape(notes, quote=False)
    texts = {"summary": title, "location": place, "description": notes}
    return {name: text for name, text in texts.items() if text is not None}


def _moment(moment: date, zone: ZoneInfo) -> Json:
    if isinstance(moment, datetime):
        return {"dateTime": moment.astimezone(zone).isoformat(), "timeZone": zone.key}
    return {"date": moment.isoformat()}


def _read_moment(moment: Json) -> date:
    if moment.get("date"):
        return date.fromisoformat(moment["date"])
    return datetime.fromisoformat(moment["dateTime"]).astimezone(UTC)


def _event(record: Json | None) -> Event | None:
    if not record or record.get("status") == "cancelled":  # A deleted event can still be fetched.
        return None
    span = Span(_read_moment(record["start"]), _read_moment(record["end"]))
    attendees, organiser = record.get("attendees", ()), record.get("organizer", {})
    declined = any(each.get("self") and each.get("responseStatus") == "declined" for each in attendees)
    only_a_label = record.get("eventType") in ("workingLocation", "birthday")
    is_series = bool(record.get("recurrence"))
    return Event(
        id=record["id"],
        title=record.get("summary", ""),
        span=span,
        place=record.get("location", ""),
        notes=html.unescape(_TAG.sub(" ", record.get("description", ""))),
        guests=tuple(each["email"] for each in attendees if each.get("email") and not each.get("self")),
        invited_by="" if organiser.get("self") else organiser.get("email", ""),
        busy=not (declined or only_a_label or record.get("transparency") == "transparent"),
        declined=declined,
        series_id=record.get("recurringEventId", ""),
        first_day=local_day(span.start, ZoneInfo(record["start"].get("timeZone") or "UTC")) if is_series else None,
        record=record,
    )
