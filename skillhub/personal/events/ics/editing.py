"""Changes a document in place. Whatever a change does not name stays as it is."""

from copy import deepcopy
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from skillhub.connectors.calendars.events import Change, Event, Span, instant, local_day
from skillhub.connectors.calendars.repeats import Repeat
from skillhub.core.text import storable
from skillhub.personal.events.ics.document import Component, Document, address_of, each_of, moments, put
from skillhub.personal.events.series import start_of

_REPEATING = ("RRULE", "RDATE", "EXDATE")


def new(uid: str, event: Event, repeat: Repeat | None, zone: ZoneInfo) -> Document:
    import icalendar

    document = Document([part := icalendar.Event()])
    part.add("UID", uid)
    whole = Change(title=event.title, span=event.span, place=event.place, notes=event.notes, invite=event.guests)
    _apply(document, part, whole, zone)
    if repeat:
        set_repeat(document, repeat, zone)
    return document


def change_all(document: Document, change: Change, zone: ZoneInfo) -> None:
    """The events that were changed singly follow, except in what was changed."""
    main, series, was_in = document.main, document.series(), document.zone
    assert main is not None
    exceptions = document.exceptions()
    for part in exceptions.values():
        same = {name: value for name, value in _texts(change).items() if part.get(name) == main.get(name)}
        shared = Change(
            title=same.get("SUMMARY"),
            place=same.get("LOCATION"),
            notes=same.get("DESCRIPTION"),
            invite=change.invite,
            uninvite=change.uninvite,
        )
        _apply(document, part, shared, zone)
    dated = {name: [document.key(each) for each in moments(main, name)] for name in ("RDATE", "EXDATE")}
    _apply(document, main, change, zone)
    if not change.span:
        return
    start = main["DTSTART"].dt

    def at_new_time(key: str) -> date:
        day = local_day(start_of(key), was_in)
        return datetime.combine(day, start.timetz()) if isinstance(start, datetime) else day

    # These name an event by its start, so a deleted one would come back, and a moved one be there twice.
    for name, keys in dated.items():
        put(main, name, *map(at_new_time, keys))
    for key, part in exceptions.items():
        put(part, "RECURRENCE-ID", at_new_time(key))
    for name in ("BYHOUR", "BYMINUTE", "BYSECOND"):  # They repeat the old time.
        main.get("RRULE", {}).pop(name, None)
    if series.rule and "UNTIL" in main["RRULE"]:
        end_on(document, series.rule.last)


def end_on(document: Document, last: date | None) -> None:
    assert document.main is not None
    rule, is_timed = document.main["RRULE"], isinstance(document.main["DTSTART"].dt, datetime)
    rule.pop("COUNT", None)
    rule.pop("UNTIL", None)
    if last:
        rule["UNTIL"] = [instant(datetime.combine(last, time(23, 59, 59)), document.zone) if is_timed else last]
    _drop_strays(document)


def set_repeat(document: Document, repeat: Repeat | None, zone: ZoneInfo) -> None:
    from icalendar import vRecur

    main = document.main
    assert main is not None
    for name in _REPEATING[: 2 if repeat else 3]:
        main.pop(name, None)
    if repeat:
        rule = repeat.rrule(zone, all_day=not isinstance(main["DTSTART"].dt, datetime))
        main.add("RRULE", vRecur.from_ical(rule.removeprefix("RRULE:")))
    _drop_strays(document)


def change_one(document: Document, key: str, span: Span, change: Change, zone: ZoneInfo) -> None:
    part: Component = document.exceptions().get(key)
    if not part:
        part = deepcopy(document.main)
        for name in _REPEATING:
            part.pop(name, None)
        part.add("RECURRENCE-ID", _local(start_of(key), document.zone))
        _set_span(part, span, document.zone)
        document.parts.append(part)
    _apply(document, part, change, zone)


def skip(document: Document, key: str) -> None:
    exception = document.exceptions().get(key)
    if main := document.main:
        main.add("EXDATE", _local(start_of(key), document.zone))
        _touch(document, main)
    document.parts, document.source = [part for part in document.parts if part is not exception], ""


def bring_back(document: Document, key: str, earlier: Document) -> None:
    if main := document.main:
        put(main, "EXDATE", *(each for each in moments(main, "EXDATE") if document.key(each) != key))
        _touch(document, main)
    if key not in document.exceptions() and (exception := earlier.exceptions().get(key)):
        document.parts.append(exception)
    document.source = ""


def _drop_strays(document: Document) -> None:
    """Changes to events that the rule no longer has."""
    assert document.main is not None
    _touch(document, document.main)
    bare = Document([document.main]).series()
    document.parts = [document.main, *(part for key, part in document.exceptions().items() if bare.find(key))]


def _texts(change: Change) -> dict[str, str]:
    texts = {"SUMMARY": change.title, "LOCATION": change.place, "DESCRIPTION": change.notes}
    return {name: text for name, text in texts.items() if text is not None}


def _apply(document: Document, part: Component, change: Change, zone: ZoneInfo) -> None:
    for name, text in _texts(change).items():
        put(part, name, *filter(None, [storable(text)]))
    if change.notes is not None:
        part.pop("X-ALT-DESC", None)  # Outlook would show this copy instead.
    if change.span:
        _set_span(part, change.span, zone)
    if change.invite or change.uninvite:
        put(part, "ATTENDEE", *(each for each in each_of(part, "ATTENDEE") if change.keeps(address_of(each))))
        there = {address_of(each).lower() for each in each_of(part, "ATTENDEE")}
        for guest in (each for each in change.invite if each.lower() not in there):
            part.add("ATTENDEE", f"mailto:{guest}", {"SCHEDULE-AGENT": "NONE"})  # RFC 6638: the server mails nothing.
    _touch(document, part)


def _local(moment: date, zone: ZoneInfo) -> date:
    """A local time means the first of two that read the same, so the second is written in UTC."""
    if not isinstance(moment, datetime):
        return moment
    return moment.astimezone(UTC) if (local := moment.astimezone(zone)).fold else local


def _set_span(part: Component, span: Span, zone: ZoneInfo) -> None:
    part.pop("DURATION", None)
    put(part, "DTSTART", _local(span.start, zone))
    put(part, "DTEND", _local(span.end, zone))


def _touch(document: Document, part: Component) -> None:
    document.source, now = "", datetime.now(UTC).replace(microsecond=0)
    sequence = part.get("SEQUENCE", -1)
    put(part, "SEQUENCE", sequence + 1 if isinstance(sequence, int) else 0)
    put(part, "DTSTAMP", now)
    put(part, "LAST-MODIFIED", now)
