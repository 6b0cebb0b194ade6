"""Reads an uploaded calendar: all of it, or nothing."""

import hashlib
import re
import time
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, NamedTuple
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from skillhub.personal.events.ics import document
from skillhub.personal.events.ics.text import Unreadable, blocks, unfolded, value_of
from skillhub.personal.events.ics.zones import Zones, known
from skillhub.personal.events.series import Series

MAX_BYTES, MAX_EVENTS = 50 * 2**20, 100_000
# Of CPU time. An ordinary event takes under a millisecond, but counting out a far-fetched rule can take 200.
SPARE_SECONDS, SECONDS_AN_EVENT = 5, 0.005


class Incoming(NamedTuple):
    uid: str
    text: str
    series: Series


def read(file: IO[bytes], home: ZoneInfo) -> list[Incoming]:
    found: dict[str, Incoming] = {}
    deadline = time.thread_time() + SPARE_SECONDS
    for text in texts(file):
        events, definitions = blocks(text)
        if len(found) + len(events) > MAX_EVENTS:
            raise Unreadable(_("It has more than %(most)s events.") % {"most": f"{MAX_EVENTS:,}"})
        zones = Zones(definitions, known(value_of("X-WR-TIMEZONE", text[:5000])) or home)
        for uid, parts in by_uid(events).items():
            parsed = document.parse(parts, zones)
            if (series := parsed.series()).entries:
                found[uid] = Incoming(uid, parsed.text, series)
            if time.thread_time() > (deadline := deadline + SECONDS_AN_EVENT * len(parts)):
                raise Unreadable(_("Its repeat rules take too long to work out."))
    if not found:
        raise Unreadable(_("It holds no events."))
    return list(found.values())


def texts(file: IO[bytes]) -> Iterator[str]:
    return map(_decoded, _contents(file))


def changed_at(text: str) -> str:
    """Sorts by time. Empty if the events do not say."""
    return max(re.findall(r"^LAST-MODIFIED[^:\n]*:(\d{8}T\d{6})", text, re.IGNORECASE | re.MULTILINE), default="")


def _contents(file: IO[bytes]) -> Iterator[bytes]:
    """Google's export is a zip, with a file for each calendar."""
    room = MAX_BYTES
    try:
        for each in _files(file):
            content = each.read(room + 1)
            if (room := room - len(content)) < 0:
                raise Unreadable(_("It is larger than %(most)d MB.") % {"most": MAX_BYTES // 2**20})
            yield content
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise Unreadable(_("The zip is damaged or has a password.")) from None


def _files(file: IO[bytes]) -> Iterator[IO[bytes]]:
    is_zip = file.read(4) == b"PK\3\4"
    file.seek(0)
    if not is_zip:
        yield file
        return
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            if entry.filename.lower().endswith(".ics") and not entry.filename.startswith("__MACOSX/"):
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile  # The others are inflated without a bound.
                yield archive.open(entry)


def _decoded(content: bytes) -> str:
    try:
        text = unfolded(re.sub(rb"(?:\r\n?|\n)[ \t]", b"", content).decode("utf-8-sig"))  # A fold may split a letter.
    except UnicodeDecodeError:
        raise Unreadable(_("It is not UTF-8 text. Export the calendar again as an .ics file.")) from None
    if not re.search("^BEGIN:VCALENDAR", text, re.IGNORECASE | re.MULTILINE):
        raise Unreadable(_("It is not an iCalendar (.ics) file: it has no BEGIN:VCALENDAR."))
    return text


def by_uid(events: list[str]) -> dict[str, list[str]]:
    versions = defaultdict[str, dict[str, str]](dict)
    for block in events:
        uid, which, start = (value_of(name, block) for name in ("UID", "RECURRENCE-ID", "DTSTART"))
        other = versions.get(uid, {}).get(which)
        # Some programs write no UID, or the same one for every event.
        if not uid or (other and not which and _version(other) == _version(block) and _gist(other) != _gist(block)):
            uid = hashlib.sha256(f"{uid}\n{start}\n{_gist(block)}".encode()).hexdigest()[:32]
            first, rest = re.sub(r"(?im)^UID[;:].*\n", "", block).split("\n", 1)
            block, other = f"{first}\nUID:{uid}\n{rest}", None
        versions[uid][which] = max(other or block, block, key=_version)
    return {uid: list(parts.values()) for uid, parts in versions.items()}


def _version(block: str) -> str:
    return value_of("SEQUENCE", block).zfill(10)


def _gist(block: str) -> list[str]:
    return [value_of(name, block) for name in ("DTSTART", "DTEND", "DUE", "SUMMARY", "LOCATION")]
