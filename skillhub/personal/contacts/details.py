"""What Skillhub shows of a card, and how a change to that goes back into the card without touching the rest."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from skillhub.personal.contacts import vcard
from skillhub.personal.contacts.vcard import Line

LISTS = {"phones": "TEL", "emails": "EMAIL", "addresses": "ADR"}
TEXTS = {"company": "ORG", "job_title": "TITLE", "birthday": "BDAY", "notes": "NOTE"}
TYPES = {"fax": "FAX", "mobile": "CELL", "home": "HOME", "work": "WORK"}  # Of several, the first is shown.
_OTHER_NAMES = ("NICKNAME", "X-MAIDENNAME", "X-PHONETIC-FIRST-NAME", "X-PHONETIC-MIDDLE-NAME", "X-PHONETIC-LAST-NAME")
_FAMILY_FIRST = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_LONG_FAMILY_NAMES = ("欧阳", "司马", "上官", "诸葛", "东方", "皇甫", "夏侯", "司徒", "慕容", "令狐", "公孙")


class Entry(NamedTuple):
    label: str  # A key of TYPES, the user's own word, or "".
    value: str


@dataclass(frozen=True)
class Details:
    name: str = ""
    company: str = ""
    job_title: str = ""
    phones: tuple[Entry, ...] = ()
    emails: tuple[Entry, ...] = ()
    addresses: tuple[Entry, ...] = ()
    birthday: str = ""
    notes: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:8]


def checked_birthday(text: str) -> str:
    """2001-02-03, or --02-03 with no year. Raises ValueError for anything else."""
    if not (found := re.fullmatch(r"(\d{4}|-)-?(\d\d)-?(\d\d)(T.*)?", text, re.ASCII)):
        raise ValueError
    has_year = found[1] not in ("-", "1604")  # Apple's year for none.
    day = date(int(found[1]) if has_year else 2000, int(found[2]), int(found[3]))
    return day.isoformat() if has_year else f"--{day:%m-%d}"


def of_card(text: str) -> Details:
    return of_lines(vcard.read_one(text))


def of_lines(lines: list[Line]) -> Details:
    named, labels = defaultdict[str, list[Line]](list), _labels(lines)
    for line in lines:
        if line.value.strip("; "):
            named[line.name].append(line)
    first = {name: found[0] for name, found in named.items()}
    phones, emails, addresses = (tuple(_entry(line, labels) for line in named[name]) for name in LISTS.values())
    company = first["ORG"].parts[0] if "ORG" in first else ""
    name = first["FN"].text if "FN" in first else _joined_name(first["N"].parts) if "N" in first else ""
    name = name or company or next((each.value for each in (*emails, *phones)), "")
    job_title, birthday = (first[each].text if each in first else "" for each in ("TITLE", "BDAY"))
    notes = "\n".join(line.text for line in named["NOTE"])
    return Details(_line(name), _line(company), _line(job_title), phones, emails, addresses, _birthday(birthday), notes)


def other_names(lines: list[Line]) -> list[str]:
    """Those that someone may search by. Phones often write a Chinese name's parts apart, or in the Western order."""
    built = [_joined_name(line.parts) for line in lines if line.name == "N"]
    return built + [line.text for line in lines if line.name in _OTHER_NAMES]


def is_group(lines: list[Line]) -> bool:
    return any(line.name in ("KIND", "X-ADDRESSBOOKSERVER-KIND") and line.text.lower() == "group" for line in lines)


def uid_of(lines: list[Line]) -> str:
    return next((line.text for line in lines if line.name == "UID"), "")


def completed(lines: list[Line], uid: str) -> list[Line]:
    """With the properties that a CardDAV server insists on."""
    kept = [line for line in lines if line.name != "UID" and (line.name != "FN" or line.text)]
    present = {line.name for line in kept}
    needed = [] if "FN" in present else [Line("FN", vcard.escaped(of_lines(lines).name))]
    needed += [] if "N" in present or lines[0].value == "4.0" else [Line("N", ";;;;")]
    return [*kept, *needed, Line("UID", vcard.escaped(uid))]


def new_card(details: Details, uid: str) -> list[Line]:
    return completed(changed([Line("VERSION", "3.0")], details), uid)


def changed(lines: list[Line], new: Details) -> list[Line]:
    old = of_lines(lines)
    if new.name != old.name:
        lines = _with_name(lines, new.name)
    for field, name in TEXTS.items():
        if (text := getattr(new, field)) != getattr(old, field):
            departments = next((line.parts[1:] for line in lines if line.name == name == "ORG" and text), [])
            if name == "BDAY" and lines[0].value == "4.0":
                text = text[:2] + text[2:].replace("-", "")
            lines = _with(lines, name, [text, *departments])
    for field, name in LISTS.items():
        if getattr(new, field) != getattr(old, field):
            lines = _with_entries(lines, name, getattr(new, field))
    return lines


def _line(text: str) -> str:
    return " ".join(text.split())


def _birthday(text: str) -> str:
    try:
        return checked_birthday(text)
    except ValueError:
        return _line(text)  # Version 4.0 allows such as "circa 1800".


def _joined_name(parts: list[str]) -> str:
    family, given, middle, prefix, suffix = [*parts, "", "", "", ""][:5]
    if _FAMILY_FIRST.fullmatch(family + middle + given):
        return family + middle + given
    return _line(f"{prefix} {given} {middle} {family} {suffix}")


def _with_name(lines: list[Line], name: str) -> list[Line]:
    given, _, family = name.rpartition(" ") if " " in name else (name, "", "")
    if ", " in name:
        family, _, given = name.partition(", ")
    elif _FAMILY_FIRST.fullmatch(name.replace(" ", "")):
        cut = name.index(" ") if " " in name else 2 if name.startswith(_LONG_FAMILY_NAMES) else 1
        family, given = name[:cut], name[cut:].strip()
    return _with(_with(lines, "FN", [name]), "N", [family, given, "", "", ""])


def _with(lines: list[Line], name: str, parts: list[str]) -> list[Line]:
    kept = [line for line in lines if line.name != name]
    return [*kept, Line(name, ";".join(map(vcard.escaped, parts)))] if any(parts) else kept


def _labels(lines: list[Line]) -> dict[str, str]:
    """Apple and Google tie a label to a property by a group's name. Apple's own labels come as _$!<Home>!$_."""
    return {
        line.group.lower(): line.text[4:-4].lower() if line.text.startswith("_$!<") else _line(line.text)
        for line in lines
        if line.name == "X-ABLABEL" and line.group
    }


def _entry(line: Line, labels: dict[str, str]) -> Entry:
    types = {each.upper() for each in line.parameter("TYPE")}
    label = labels.get(line.group.lower()) or next((word for word, kind in TYPES.items() if kind in types), "")
    if line.name == "ADR":
        return Entry(label, _line(", ".join(piece for part in line.parts for piece in part.split("\n") if piece)))
    return Entry(label, _line(line.text.removeprefix("tel:").removeprefix("mailto:")))


def _with_entries(lines: list[Line], name: str, entries: tuple[Entry, ...]) -> list[Line]:
    labels = _labels(lines)
    old = {at: _entry(line, labels) for at, line in enumerate(lines) if line.name == name}
    fresh = [entry for entry in entries if entry not in old.values()]
    result, emptied = list[Line](), set[str]()
    for at, line in enumerate(lines):
        if at not in old or old[at] in entries:
            result.append(line)
        elif heir := next((entry for entry in fresh if entry.label == old[at].label), None):
            fresh.remove(heir)  # A corrected value keeps its line's label and rank.
            kept = tuple(each for each in line.parameters if not each.upper().startswith(("VALUE=", "LABEL=", "GEO=")))
            result.append(replace(line, value=_value(name, heir), parameters=kept))
        else:
            emptied.add(line.group.lower())
    emptied -= {"", *(line.group.lower() for line in result if not line.name.startswith("X-AB"))}
    result = [line for line in result if line.group.lower() not in emptied]
    for entry in fresh:
        result += _new_lines(name, entry, result)
    return result


def _new_lines(name: str, entry: Entry, lines: list[Line]) -> list[Line]:
    if entry.label in ("", *TYPES):
        return [Line(name, _value(name, entry), (f"TYPE={TYPES[entry.label]}",) if entry.label else ())]
    taken = {line.group.lower() for line in lines}
    group = next(each for number in range(1, len(taken) + 2) if (each := f"item{number}") not in taken)
    return [Line(name, _value(name, entry), group=group), Line("X-ABLABEL", vcard.escaped(entry.label), group=group)]


def _value(name: str, entry: Entry) -> str:
    return f";;{vcard.escaped(entry.value)};;;;" if name == "ADR" else vcard.escaped(entry.value)
