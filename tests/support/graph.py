"""A stand-in for Microsoft Graph v1.0: the signed-in user's calendar and mail."""

import base64
import calendar
import os
import re
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from tests.support.json_api import EMAIL, OWNER, JsonApi, Rejected, as_instant, read_moment

# Some of those that Graph documents. It lists neither Europe/Zurich nor America/Toronto.
ZONES = {
    "UTC",
    "Europe/Berlin",
    "Europe/London",
    "America/Denver",
    "America/New_York",
    "Asia/Tokyo",
    "Pacific/Auckland",
}
DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
INDEXES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
PATTERN_NEEDS = {
    "daily": [],
    "weekly": ["daysOfWeek", "firstDayOfWeek"],
    "absoluteMonthly": ["dayOfMonth"],
    "relativeMonthly": ["daysOfWeek"],
    "absoluteYearly": ["dayOfMonth", "month"],
    "relativeYearly": ["daysOfWeek", "month"],
}
RANGE_NEEDS = {"noEnd": [], "endDate": ["endDate"], "numbered": ["numberOfOccurrences"]}
DATE = re.compile(r"\d{4}-\d\d-\d\d").fullmatch
PATTERN = {"type": set(PATTERN_NEEDS), "daysOfWeek": [set(DAYS)], "firstDayOfWeek": set(DAYS), "index": set(INDEXES)}
PATTERN |= dict.fromkeys(["interval", "dayOfMonth", "month"], lambda number: number > 0)
RANGE = {"type": set(RANGE_NEEDS), "startDate": DATE, "endDate": DATE, "numberOfOccurrences": int}
RANGE |= {"recurrenceTimeZone": ZONES}
UNUSED = {"pattern": {"month": 0, "dayOfMonth": 0}, "range": {"endDate": "0001-01-01", "numberOfOccurrences": 0}}
MOMENT = {"dateTime": re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,7})?").fullmatch, "timeZone": ZONES}
BODY = {"contentType": lambda kind: kind.lower() in ("text", "html"), "content": str}
RECIPIENT = {"emailAddress": {"address": EMAIL, "name": str}}
EVENT = {
    "subject": str,
    "body": BODY,
    "start": MOMENT,
    "end": MOMENT,
    "isAllDay": bool,
    "transactionId": str,
    "location": {"displayName": str},
    "attendees": [RECIPIENT | {"type": {"required", "optional", "resource"}, "status": {"response": str}}],
    "recurrence": {"pattern": PATTERN, "range": RANGE},
}
RECIPIENTS = ["toRecipients", "ccRecipients", "bccRecipients"]
MESSAGE = {"subject": str, "body": BODY} | {name: [RECIPIENT] for name in RECIPIENTS}
EVENT_FIELDS = {*EVENT, "isCancelled", "showAs", "bodyPreview", "organizer", "isOrganizer", "responseStatus"}
EVENT_FIELDS |= {"seriesMasterId", "isOnlineMeeting"}
MESSAGE_FIELDS = {*MESSAGE, "from", "receivedDateTime", "isRead", "isDraft", "hasAttachments", "bodyPreview"}
PAGING = {"$select": str, "$top": lambda text: 1 <= int(text) <= 1000, "$skiptoken": str}
FOLDERS = {"inbox", "sentitems", "drafts", "archive", "junkemail", "deleteditems"}
HORIZON_DAYS = 5 * 366


def _new_id():
    """As long as real ones, with the characters that need encoding."""
    return f"AAMk/+{base64.b64encode(os.urandom(108)).decode()}A="


def _person(address, name=None):
    return {"emailAddress": {"address": address, "name": name}}


def _addresses(item, *fields):
    return [each["emailAddress"]["address"] for field in fields for each in item.get(field) or []]


def _read(event, side):
    local = datetime.fromisoformat(event[side]["dateTime"])
    return local.date() if event.get("isAllDay") else local.replace(tzinfo=ZoneInfo(event[side]["timeZone"]))


def _in_utc(moment):
    return {"dateTime": f"{as_instant(moment):%Y-%m-%dT%H:%M:%S}.0000000", "timeZone": "UTC"}


def _falls_on(day, first, pattern):
    kind, every, weekdays = pattern["type"], pattern["interval"], [*map(DAYS.index, pattern.get("daysOfWeek", []))]
    if kind == "daily":
        return (day - first).days % every == 0
    if kind == "weekly":
        week_start = first - timedelta(days=(first.weekday() - DAYS.index(pattern["firstDayOfWeek"])) % 7)
        return day.weekday() in weekdays and (day - week_start).days // 7 % every == 0
    if kind.endswith("Yearly") and (day.month != pattern["month"] or (day.year - first.year) % every):
        return False
    if kind.endswith("Monthly") and ((day.year - first.year) * 12 + day.month - first.month) % every:
        return False
    month = range(1, calendar.monthrange(day.year, day.month)[1] + 1)
    if kind.startswith("absolute"):
        return day.day == min(pattern["dayOfMonth"], month[-1])
    fitting = [number for number in month if day.replace(day=number).weekday() in weekdays]
    return day.day == fitting[INDEXES[pattern.get("index", "first")]]


def _occurrences(series):
    pattern, extent = series["recurrence"]["pattern"], series["recurrence"]["range"]
    first, last = date.fromisoformat(extent["startDate"]), date.fromisoformat(extent.get("endDate", "9999-01-01"))
    days = (first + timedelta(days=count) for count in range(HORIZON_DAYS))
    days = (day for day in days if day <= last and _falls_on(day, first, pattern))
    start = _read(series, "start")
    length = as_instant(_read(series, "end")) - as_instant(start)
    for day in islice(days, extent.get("numberOfOccurrences")):
        begins = as_instant(datetime.combine(day, start.timetz()) if isinstance(start, datetime) else day)
        own = {"id": f"{series['id']}{day:%Y%m%d}", "seriesMasterId": series["id"], "recurrence": None}
        yield series | own | {"start": _in_utc(begins), "end": _in_utc(begins + length)}


class Graph(JsonApi):
    documented_origin = "https://graph.microsoft.com"
    bad_token, bad_scope, bad_request = "InvalidAuthenticationToken", "ErrorAccessDenied", "RequestBodyRead"

    def reset(self):
        super().reset()
        self.messages, self.deleted, self.transactions, self.link_origin = {}, set(), {}, self.documented_origin

    def routes(self):
        write, mailbox = {"Calendars.ReadWrite"}, {"Mail.ReadWrite"}
        read, read_mail = write | {"Calendars.Read"}, mailbox | {"Mail.Read"}
        return {
            "GET /v1.0/me/calendarView": (read, self._view),
            "GET /v1.0/me/events/([^/]+)": (read, self._get_event),
            "POST /v1.0/me/events": (write, self._create),
            "PATCH /v1.0/me/events/([^/]+)": (write, self._update),
            "DELETE /v1.0/me/events/([^/]+)": (write, self._delete),
            "GET /v1.0/me/messages": (read_mail, self._list_mail),
            "GET /v1.0/me/mailFolders/([^/]+)/messages": (read_mail, self._list_mail),
            "GET /v1.0/me/messages/([^/]+)": (read_mail, self._get_mail),
            "POST /v1.0/me/messages": (mailbox, self._draft),
            "POST /v1.0/me/sendMail": ({"Mail.Send"}, self._send),
        }

    def error_body(self, error):
        return {"code": error.code, "message": error.message, "innerError": {"request-id": "1"}, **error.more}

    def will_throttle(self, seconds="0.128", **when):
        self.will_fail(429, "TooManyRequests", headers={"Retry-After": seconds}, **when)

    def _selected(self, request, item, fields):
        """What is unset is null, and a body is HTML unless text was asked for."""
        if not (names := set(request.query.get("$select", ",".join(fields)).split(","))) <= fields:
            raise Rejected(400, "RequestBroker--ParseUri", "Could not find a property.")
        text = (item.get("body") or {}).get("content", "")
        body = {"contentType": "text", "content": text}
        if 'outlook.body-content-type="text"' not in request.headers.get("Prefer", ""):
            body = {"contentType": "html", "content": f"<html><body>{text}</body></html>"}
        return {name: (item | {"body": body, "bodyPreview": text[:255]}).get(name) for name in {"id", *names}}

    def _listed(self, request, items):
        page, token = self.page(items, request.query.get("$skiptoken", ""))
        link = f"{self.link_origin}{request.path}?{urlencode({**request.query, '$skiptoken': token})}"
        return 200, {"value": page} | ({"@odata.nextLink": link} if token else {})

    # The calendar

    def add(self, title, start, end, *, guests=(), notes="", free=False, declined=False, organiser=OWNER, **more):
        event = {"subject": title, "body": {"content": notes}, "showAs": "free" if free else "busy"}
        event |= {"start": _in_utc(read_moment(start)), "end": _in_utc(read_moment(end)), "isAllDay": "T" not in start}
        event["attendees"] = [
            _person(each) | {"type": "required", "status": {"response": "accepted"}} for each in guests
        ]
        event |= {"organizer": _person(organiser), "isOrganizer": organiser == OWNER}
        return self._store(event | {"responseStatus": {"response": "declined" if declined else "none"}} | more)["id"]

    def calendar(self):
        """Each single event as its title, start and end."""
        shown = map(self._as_read, self._singles())
        return [(each.get("subject"), _read(each, "start"), _read(each, "end")) for each in shown]

    def answers(self, event_id):
        attendees = self.events[event_id].get("attendees", [])
        return {each["emailAddress"]["address"]: each.get("status", {}).get("response", "") for each in attendees}

    def _store(self, event):
        event = {"id": _new_id(), "organizer": _person(OWNER), "isOrganizer": True, "showAs": "busy"} | event
        self.events[event["id"]] = event
        return event

    def _as_read(self, event):
        if rule := event.get("recurrence"):
            event = event | {"recurrence": {part: UNUSED[part] | rule[part] for part in UNUSED}}
        return event | {side: _in_utc(_read(event, side)) for side in ("start", "end")}

    def _singles(self):
        stored = [
            each for each in self.events.values() if each["id"] not in self.deleted and "seriesMasterId" not in each
        ]
        singles = [one for each in stored for one in (_occurrences(each) if each.get("recurrence") else [each])]
        singles = [self.events.get(each["id"], each) for each in singles if each["id"] not in self.deleted]
        return sorted(singles, key=lambda each: as_instant(_read(each, "start"), self.zone))

    def _find(self, event_id):
        found = self.events.get(event_id) or next((one for one in self._singles() if one["id"] == event_id), None)
        if not found or event_id in self.deleted:
            raise Rejected(404, "ErrorItemNotFound")
        return found

    def _view(self, request, body):
        window = dict.fromkeys(["startDateTime", "endDateTime"], re.compile(r"\S+").fullmatch)
        self.check(dict(request.query), PAGING | window | {"$orderby": {"start/dateTime"}}, window)
        earliest, latest = (datetime.fromisoformat(request.query[name]) for name in window)
        earliest, latest = (each if each.tzinfo else each.replace(tzinfo=UTC) for each in (earliest, latest))
        found = [
            self._selected(request, self._as_read(each), EVENT_FIELDS)
            for each in self._singles()
            if as_instant(_read(each, "end"), self.zone) > earliest
            and as_instant(_read(each, "start"), self.zone) < latest
        ]
        return self._listed(request, found if "$orderby" in request.query else found[::-1])

    def _get_event(self, request, body, event_id):
        return 200, self._selected(request, self._as_read(self._find(event_id)), EVENT_FIELDS)

    def _check_times(self, event):
        at_midnight = all("T00:00:00" in event[side]["dateTime"] for side in ("start", "end"))
        if event.get("isAllDay") and not (at_midnight and event["start"]["timeZone"] == event["end"]["timeZone"]):
            raise Rejected(400, "ErrorInvalidRequest", "An all-day event must start and end at midnight.")
        if as_instant(_read(event, "end")) <= as_instant(_read(event, "start")):
            raise Rejected(400, "ErrorPropertyValidationFailure", "The end must follow the start.")
        if rule := event.get("recurrence"):
            self.check(rule["pattern"], PATTERN, ["interval", *PATTERN_NEEDS[rule["pattern"]["type"]]])
            self.check(rule["range"], RANGE, ["startDate", *RANGE_NEEDS[rule["range"]["type"]]])
            if not event["start"]["dateTime"].startswith(rule["range"]["startDate"]):
                raise Rejected(400, "ErrorInvalidRequest", "The range must start on the date of the start.")

    def _tell(self, *versions):
        if versions[0]["isOrganizer"]:
            self.told += sorted({address for each in versions for address in _addresses(each, "attendees")})

    def _create(self, request, body):
        self.check(body, EVENT, ["start", "end"])
        self._check_times(body)
        if earlier := self.transactions.get(body.get("transactionId") or object()):
            if earlier[0] != body:
                raise Rejected(400, "ErrorDuplicateTransactionId", **{"@event.existingEventId": earlier[1]["id"]})
            return 201, self._as_read(earlier[1])
        event = self._store(body)
        self.transactions[body.get("transactionId")] = body, event
        self._tell(event)
        return 201, self._as_read(event)

    def _update(self, request, body, event_id):
        self.check(body, EVENT)
        old = self._find(event_id)
        self._check_times(old | body)
        self._tell(old, old | body)
        return 200, self._as_read(self._store(old | body))

    def _delete(self, request, body, event_id):
        self._tell(self._find(event_id))
        self.deleted.add(event_id)
        return 204, None

    # The mailbox

    def add_mail(self, subject, text="", *, sender="bo@example.com", name="Bo Li", folder="inbox", **more):
        message = {"subject": subject, "body": {"content": text}, "from": _person(sender, name), "isRead": False}
        return self._file(message | {"toRecipients": [_person(OWNER)]} | more, folder)["id"]

    def folder(self, name):
        return [each for each in self.messages.values() if each["folder"] == name]

    def _file(self, message, folder):
        received = datetime(2027, 3, 1, 7, tzinfo=UTC) + timedelta(minutes=len(self.messages))
        message = {"id": _new_id(), "receivedDateTime": f"{received:%Y-%m-%dT%H:%M:%SZ}", "isRead": True} | message
        self.messages[message["id"]] = message | {"folder": folder}
        return self.messages[message["id"]]

    def _list_mail(self, request, body, folder=None):
        query = dict(request.query)
        options = {"$search": re.compile(r'"([^"\\]|\\["\\])+"').fullmatch, "$filter": str}
        self.check(query, PAGING | options | {"$orderby": {"receivedDateTime desc"}})
        if folder and folder not in FOLDERS:
            raise Rejected(400, "ErrorInvalidIdMalformed")
        if "$search" in query and query.keys() & {"$orderby", "$filter"}:
            raise Rejected(400, "SearchWithOrderBy" if "$orderby" in query else "SearchWithFilter")
        if "$orderby" in query and not query.get("$filter", "receivedDateTime").startswith("receivedDateTime"):
            raise Rejected(400, "InefficientFilter")
        words = re.findall(r"[\w@.]+", query.get("$search", "").lower().replace("from:", ""))
        found = [
            self._selected(request, each, MESSAGE_FIELDS)
            for each in reversed(self.messages.values())
            if folder in (None, each["folder"])
            and not (each["isRead"] and "isRead eq false" in query.get("$filter", ""))
            and all(word in f"{each['subject']} {each['body']['content']} {each.get('from')}".lower() for word in words)
        ]
        return self._listed(request, found[:1000] if words else found)

    def _get_mail(self, request, body, message_id):
        if message_id not in self.messages:
            raise Rejected(404, "ErrorItemNotFound")
        return 200, self._selected(request, self.messages[message_id], MESSAGE_FIELDS)

    def _draft(self, request, body):
        self.check(body, MESSAGE)
        return 201, self._selected(request, self._file(body | {"isDraft": True}, "drafts"), MESSAGE_FIELDS)

    def _send(self, request, body):
        self.check(body, {"message": MESSAGE, "saveToSentItems": bool}, ["message"])
        if not (addresses := _addresses(body["message"], *RECIPIENTS)):
            raise Rejected(400, "ErrorInvalidRecipients")
        self.told += addresses
        self._file(body["message"] | {"from": _person(OWNER)}, "sentitems")
        return 202, None
