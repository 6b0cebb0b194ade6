"""A stand-in for Google Calendar v3. Names, types and rules are those of its discovery document."""

import re
import uuid
from datetime import UTC, datetime, time, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo, available_timezones

from dateutil.rrule import rrulestr

from tests.support.json_api import EMAIL, OWNER, JsonApi, Rejected, as_instant, read_moment

RFC_3339 = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?"
OFFSET = r"(Z|[+-]\d\d:\d\d)"
MOMENT = {
    "date": re.compile(r"\d{4}-\d\d-\d\d").fullmatch,
    "dateTime": re.compile(f"{RFC_3339}{OFFSET}?").fullmatch,
    "timeZone": available_timezones(),
}
ATTENDEE = {
    **dict.fromkeys(["optional", "organizer", "resource", "self"], bool),
    "email": EMAIL,
    "displayName": str,
    "responseStatus": {"needsAction", "declined", "tentative", "accepted"},
}
EVENT = {
    **dict.fromkeys(["summary", "location", "description"], str),
    "id": re.compile("[a-v0-9]{5,1024}").fullmatch,
    "start": MOMENT,
    "end": MOMENT,
    "attendees": [ATTENDEE],
    "recurrence": [re.compile(r"(RRULE|EXRULE|RDATE|EXDATE)[:;]\S+").fullmatch],
    "transparency": {"opaque", "transparent"},
}
LIST = {
    **dict.fromkeys(["timeMin", "timeMax"], re.compile(RFC_3339 + OFFSET).fullmatch),
    **dict.fromkeys(["q", "pageToken"], str),
    "singleEvents": {"true"},  # The only way that is modelled here.
    "orderBy": {"startTime"},
    "maxResults": lambda text: 1 <= int(text) <= 2500,
}
WRITE = {"sendUpdates": {"all", "externalOnly", "none"}}
HORIZON = timedelta(days=5 * 366)


def _read(moment):
    if moment.get("date"):
        return read_moment(moment["date"])
    written = datetime.fromisoformat(moment["dateTime"])
    return written.astimezone(UTC) if written.tzinfo else written.replace(tzinfo=ZoneInfo(moment["timeZone"]))


def _written(moment, **more):
    return {"dateTime": moment.isoformat(), **more} if isinstance(moment, datetime) else {"date": moment.isoformat()}


def _merged(old, patch):
    merged = old | {
        name: _merged(old.get(name, {}), new) if isinstance(new, dict) else new for name, new in patch.items()
    }
    return {name: value for name, value in merged.items() if value is not None}


class GoogleCalendar(JsonApi):
    documented_origin = "https://www.googleapis.com"
    bad_token, bad_scope, bad_request = "authError", "insufficientPermissions", "invalid"

    def routes(self):
        events, write = "/calendar/v3/calendars/primary/events", {"calendar", "calendar.events"}
        read = write | {"calendar.events.readonly"}
        return {
            f"GET {events}": (read, self._list),
            f"GET {events}/([^/]+)": (read, lambda request, body, event_id: (200, self._find(event_id))),
            f"POST {events}": (write, self._insert),
            f"PATCH {events}/([^/]+)": (write, self._patch),
            f"DELETE {events}/([^/]+)": (write, self._delete),
        }

    def error_body(self, error):
        details = [{"domain": "global", "reason": error.code, "message": error.message}]
        return {"code": error.status, "message": error.message, "errors": details}

    def will_throttle(self, **when):
        self.will_fail(403, "rateLimitExceeded", **when)

    def add(self, title, start, end, *, guests=(), notes="", free=False, declined=False, organiser=OWNER, **more):
        event = {"summary": title, "description": notes, "start": _written(read_moment(start))}
        event |= {"end": _written(read_moment(end)), "transparency": "transparent" if free else "opaque"}
        event["attendees"] = [{"email": guest, "responseStatus": "accepted"} for guest in guests]
        if guests or organiser != OWNER:
            answer = "declined" if declined else "accepted"
            event["attendees"].append({"email": OWNER, "self": True, "responseStatus": answer})
        event["organizer"] = {"email": organiser} | ({"self": True} if organiser == OWNER else {})
        return self._store({name: value for name, value in (event | more).items() if value})["id"]

    def calendar(self):
        """Each single event as its title, start and end."""
        return [(each.get("summary"), _read(each["start"]), _read(each["end"])) for each in self._singles()]

    def answers(self, event_id):
        attendees = self.events[event_id].get("attendees", [])
        return {each["email"]: each.get("responseStatus", "") for each in attendees if not each.get("self")}

    def _store(self, event):
        event = {"id": uuid.uuid4().hex, "status": "confirmed", "organizer": {"email": OWNER, "self": True}} | event
        self.events[event["id"]] = event | {"etag": f'"{uuid.uuid4().int}"'}
        return self.events[event["id"]]

    def _instances(self, series):
        start, length = _read(series["start"]), _read(series["end"]) - _read(series["start"])
        timed = isinstance(start, datetime)
        first = start.astimezone(ZoneInfo(series["start"]["timeZone"])) if timed else datetime.combine(start, time())
        rule = rrulestr("\n".join(series["recurrence"]), dtstart=first, forceset=True, compatible=True)
        for each in takewhile(lambda each: each.date() < as_instant(start).date() + HORIZON, rule):
            moment = each.astimezone(UTC) if timed else each.date()
            event_id = f"{series['id']}_{moment:%Y%m%dT%H%M%SZ}" if timed else f"{series['id']}_{moment:%Y%m%d}"
            instance = {"id": event_id, "recurringEventId": series["id"], "recurrence": None}
            yield self.events.get(event_id) or _merged(series, instance) | {
                "start": _written(moment),
                "end": _written(moment + length),
            }

    def _singles(self):
        live = [
            each for each in self.events.values() if each["status"] != "cancelled" and "recurringEventId" not in each
        ]
        singles = [one for each in live for one in (self._instances(each) if "recurrence" in each else [each])]
        singles = [each for each in singles if each["status"] != "cancelled"]
        return sorted(singles, key=lambda each: as_instant(_read(each["start"]), self.zone))

    def _find(self, event_id):
        if found := self.events.get(event_id) or next((one for one in self._singles() if one["id"] == event_id), None):
            return found
        raise Rejected(404, "notFound")

    def _list(self, request, body):
        self.check(dict(request.query), LIST, ["timeMin", "timeMax", "singleEvents"])
        earliest, latest = (datetime.fromisoformat(request.query[name]) for name in ("timeMin", "timeMax"))
        if latest <= earliest:
            raise Rejected(400, "timeRangeEmpty")
        found = [
            each
            for each in self._singles()
            if as_instant(_read(each["end"]), self.zone) > earliest
            and as_instant(_read(each["start"]), self.zone) < latest
            and request.query.get("q", "").lower() in f"{each.get('summary')} {each.get('description')}".lower()
        ]
        items, token = self.page(found, request.query.get("pageToken", ""))
        reply = {"timeZone": self.zone.key, "accessRole": "owner", "items": items, "nextPageToken": token}
        return 200, {name: value for name, value in reply.items() if value}

    def _check_times(self, event):
        kinds = {tuple(sorted(event[side].keys() - {"timeZone"})) for side in ("start", "end")}
        if kinds not in ({("date",)}, {("dateTime",)}):
            raise Rejected(400, "invalid", "Start and end times must either both be date or both be dateTime.")
        for moment in (event["start"], event["end"]):
            needs_zone = "recurrence" in event or not re.search(f"{OFFSET}$", moment.get("dateTime", "Z"))
            if "dateTime" in moment and needs_zone and "timeZone" not in moment:
                raise Rejected(400, "required", "Missing time zone definition.")
        if _read(event["end"]) <= _read(event["start"]):
            raise Rejected(400, "timeRangeEmpty")
        until = re.search(r"UNTIL=(\w+)", "".join(event.get("recurrence", [])))
        if until and until[1].endswith("Z") != ("dateTime" in event["start"]):
            raise Rejected(400, "invalid", "Invalid recurrence rule.")

    def _tell(self, request, *versions):
        self.check(dict(request.query), WRITE)
        if request.query.get("sendUpdates") == "all" and versions[0]["organizer"].get("self"):
            self.told += sorted({one["email"] for each in versions for one in each.get("attendees", [])} - {OWNER})

    def _insert(self, request, body):
        self.check(body, EVENT, ["start", "end"])
        self._check_times(body)
        if body.get("id") in self.events:
            raise Rejected(409, "duplicate", "The requested identifier already exists.")
        event = self._store(body)
        self._tell(request, event)
        return 200, event

    def _patch(self, request, body, event_id):
        old = self._find(event_id)
        if request.headers.get("If-Match", old["etag"]) != old["etag"]:
            raise Rejected(412, "conditionNotMet")
        self.check(body, EVENT)
        self._check_times(new := _merged(old, body))
        self._tell(request, old, new)
        return 200, self._store(new)

    def _delete(self, request, body, event_id):
        if (event := self._find(event_id))["status"] == "cancelled":
            raise Rejected(410, "deleted")
        self._tell(request, event)
        self._store(event | {"status": "cancelled"})
        return 204, None
