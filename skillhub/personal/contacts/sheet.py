"""A contact as the facts of templates/cards/contact.html, which the chat and the page share."""

from datetime import date
from typing import Any

from django.utils.formats import date_format

from skillhub.personal.contacts.details import LISTS, Details, Entry


def sheet(new: Details, old: Details | None = None) -> dict[str, Any]:
    """With `old`, each line says whether it is added or removed."""
    old, lines = old or new, list[dict[str, str]]()
    for field in ("company", "job_title", *LISTS, "birthday", "notes"):
        before, after = _entries(old, field), _entries(new, field)
        for entry in dict.fromkeys(before + after):
            change = "removed" if entry not in after else "added" if entry not in before else ""
            lines.append({"field": field, "label": entry.label, "value": entry.value, "change": change})
    initials = "".join(word[0] for word in new.name.split() if word[0].isalpha())
    return {
        "name": new.name,
        "old_name": old.name if old.name != new.name else "",
        "initials": (initials[:1] + initials[1:][-1:]).upper(),
        "lines": lines,
    }


def _entries(details: Details, field: str) -> tuple[Entry, ...]:
    held = getattr(details, field)
    held = _day_in_words(held) if field == "birthday" else held
    return held if isinstance(held, tuple) else (Entry("", held),) if held else ()


def _day_in_words(birthday: str) -> str:
    try:
        day = date.fromisoformat(birthday.replace("--", "2000-"))
    except ValueError:
        return birthday
    return date_format(day, "MONTH_DAY_FORMAT" if birthday.startswith("--") else "DATE_FORMAT")
