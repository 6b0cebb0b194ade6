"""iCalendar as text. Events are kept as they came, less their folding, so that nothing unknown to us is lost."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from skillhub.core.text import storable, with_unix_lines

_EDGE = re.compile(r"^(BEGIN|END):(VCALENDAR|VEVENT|VTODO|VTIMEZONE)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_EXACT = re.compile(
    r"^((?:BEGIN|END|DT\w+|DUE|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|STATUS|TRANSP|TRIGGER)"
    r'(?:;(?:"[^"\n]*"|[^:"\n])*+)?:)(.*)\n',
    re.IGNORECASE | re.MULTILINE,
)
_ZONE_USED = re.compile(r'^(?:DTSTART|DTEND|DUE|EXDATE|RDATE|RECURRENCE-ID)[^:\n]*;TZID="?([\w/+-]+)', re.I | re.M)


class Unreadable(ValueError):
    """The text names the cause."""


class Blocks(NamedTuple):
    events: list[str]
    zones: list[str]


def unfolded(text: str) -> str:
    return re.sub(r"(?<!\n)\n++[ \t]", "", storable(with_unix_lines(text)))


def blocks(text: str, kind: str = "VEVENT") -> Blocks:
    """Cut apart here, because icalendar would run a VTIMEZONE's rules unbounded, and keep it for every later file."""
    found, opened = Blocks([], []), list[re.Match[str]]()
    for edge in _EDGE.finditer(text):
        name = edge[2].upper()
        if edge[1].upper() == "BEGIN":
            if opened and opened[-1][2].upper() != "VCALENDAR":
                break
            opened.append(edge)
        elif not opened or opened[-1][2].upper() != name:
            if opened:
                break
            raise Unreadable(_("It has END:%(name)s with no BEGIN before it.") % {"name": name})
        else:
            block = text[opened.pop().start() : edge.end()] + "\n"
            if name in (kind, "VTIMEZONE"):
                (found.events if name == kind else found.zones).append(tidied(block))
    if opened:
        raise Unreadable(_("It is cut short: a BEGIN:%(name)s has no END.") % {"name": opened[-1][2].upper()})
    return found


def tidied(block: str) -> str:
    """Without the slips that real exports have: stray spaces in times and rules, empty ones, and broken X- lines."""
    block = _EXACT.sub(lambda line: f"{line[1]}{''.join(line[2].split())}\n" if line[2].strip() else "", block)
    return re.sub(r"(?im)^X-[^:\n]*\n", "", block)


def value_of(name: str, block: str) -> str:
    found = re.search(rf"^{name}(?:;[^:\n]*)?:(.*)", block, re.IGNORECASE | re.MULTILINE)
    return found[1].strip() if found else ""


def as_file(events: Iterable[str]) -> Iterator[str]:
    """A whole calendar, in pieces. The zones come last, when it is known which are used."""
    yield "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Skillhub//Calendar//EN\r\n"
    zones = set[str]()
    for text in events:
        zones.update(_ZONE_USED.findall(text))
        yield _folded(text)
    yield from map(_definition, sorted(zones))
    yield "END:VCALENDAR\r\n"


def as_item(events: str) -> str:
    """For a server. Some read a VTIMEZONE only if it comes before its use."""
    head, body, *zones, end = as_file([events])
    return "".join([head, *zones, body, end])


def _folded(text: str) -> str:
    from icalendar.parser import Contentline

    def fold(line: str) -> str:
        return line if len(line.encode()) < 75 else str(Contentline(line).to_ical(), "utf-8")  # type: ignore[no-untyped-call]

    return "".join(f"{fold(line)}\r\n" for line in text.split("\n") if line)


@lru_cache(64)
def _definition(name: str) -> str:
    from icalendar import Timezone

    return str(Timezone.from_tzid(name, first_date=date(1990, 1, 1), last_date=date(2070, 1, 1)).to_ical(), "utf-8")
