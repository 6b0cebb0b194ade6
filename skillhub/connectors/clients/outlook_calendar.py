"""The user's main Outlook calendar."""

from collections.abc import Collection, Iterator
from datetime import date
from http import HTTPStatus
from uuid import UUID
from zoneinfo import ZoneInfo

from skillhub.accounts.models import User
from skillhub.connectors.calendars.events import Change, Event, Period, Span
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.connectors.clients import outlook_times
from skillhub.connectors.clients.graph import ME, GraphSession, person, recipients, text_body
from skillhub.connectors.clients.session import GONE, ServiceError, address
from skillhub.engine.schema import Json

SCOPES = ("Calendars.ReadWrite",)
EVENTS = f"{ME}/events"
_FIELDS = {
    "$select": "subject,start,end,isAllDay,isCancelled,showAs,location,bodyPreview,attendees,organizer,isOrganizer,"
    "responseStatus,seriesMasterId,recurrence,isOnlineMeeting"
}


class OutlookCalendar:
    def __init__(self, user: User, seconds: float) -> None:
        self._session = GraphSession(user, SCOPES, seconds)

    def list(self, period: Period, query: str = "") -> Iterator[Event]:
        window = {"startDateTime": period.start.isoformat(), "endDateTime": period.end.isoformat()}
        url = address(f"{ME}/calendarView", query=window | _FIELDS | {"$orderby": "start/dateTime", "$top": 250})
        events = (_event(each) for each in self._session.items(url, "value") if not each.get("isCancelled"))
        return (event for event in events if _matches(event, query))  # This view cannot be searched.

    def get(self, event_id: str) -> Event | None:
        record = self._session.get(address(EVENTS, event_id, _FIELDS))
        return _event(record) if record else None

    def create(self, event: Event, repeat: Repeat | None, zone: ZoneInfo, key: UUID) -> str:
        body = _texts(event.title, event.place or None, event.notes or None)
        body |= {"transactionId": str(key), "attendees": _required(event.guests)}
        if repeat:
            body["recurrence"] = outlook_times.write_repeat(repeat)
        reply = self._send_timed("POST", EVENTS, body, event.span, zone, done_before=["ErrorDuplicateTransactionId"])
        return str(reply["error"].get("@event.existingEventId", "") if "error" in reply else reply["id"])

    def update(self, event: Event, change: Change, zone: ZoneInfo) -> None:
        if change.notes is not None and event.record.get("isOnlineMeeting"):
            raise ServiceError("Replacing an online meeting's notes would remove its link. Edit them in Outlook.")
        url, body = address(EVENTS, event.id), _texts(change.title, change.place, change.notes)
        if change.invite or change.uninvite:
            staying = [each for each in event.record.get("attendees") or () if change.keeps(person(each))]
            body["attendees"] = staying + _required(change.newcomers(event))
        if not change.span:
            self._session.send("PATCH", url, body)
            return
        if event.first_day:
            body["recurrence"] = outlook_times.rewrite_repeat(event.record["recurrence"])
        self._send_timed("PATCH", url, body, change.span, zone)

    def delete(self, event: Event) -> None:
        self._session.send("DELETE", address(EVENTS, event.id), done_before=GONE)

    def _send_timed(
        self, method: str, url: str, body: Json, span: Span, zone: ZoneInfo, done_before: Collection[str] = ()
    ) -> Json:
        rule, refusals = body.get("recurrence"), []
        for candidate in outlook_times.zones_to_try(span, zone, is_series=bool(rule)):
            timed = body | outlook_times.write_span(span, candidate)
            if rule:
                timed["recurrence"] = rule | {"range": rule["range"] | {"recurrenceTimeZone": candidate.key}}
            try:
                return self._session.send(method, url, timed, done_before=done_before)
            except ServiceError as error:
                if error.status != HTTPStatus.BAD_REQUEST:
                    raise
                refusals.append(error)
        raise refusals[-1]


def _texts(title: str | None, place: str | None, notes: str | None) -> Json:
    body: Json = {} if title is None else {"subject": title}
    if place is not None:
        body["location"] = {"displayName": place}
    if notes is not None:
        body["body"] = text_body(notes)
    return body


def _required(guests: Collection[str]) -> list[Json]:
    return [each | {"type": "required"} for each in recipients(guests)]


def _matches(event: Event, query: str) -> bool:
    text = " ".join((event.title, event.place, event.notes, event.invited_by, *event.guests)).casefold()
    return all(word in text for word in query.casefold().split())


def _event(record: Json) -> Event:
    declined, rule = (record.get("responseStatus") or {}).get("response") == "declined", record.get("recurrence")
    return Event(
        id=record["id"],
        title=record.get("subject") or "",
        span=outlook_times.read_span(record),
        place=(record.get("location") or {}).get("displayName") or "",
        notes=record.get("bodyPreview") or "",
        guests=tuple(filter(None, map(person, record.get("attendees") or ()))),
        invited_by="" if record.get("isOrganizer") else person(record.get("organizer")),
        busy=not declined and record.get("showAs") not in ("free", "workingElsewhere"),
        declined=declined,
        series_id=record.get("seriesMasterId") or "",
        first_day=date.fromisoformat(rule["range"]["startDate"]) if rule else None,
        record=record,
    )
