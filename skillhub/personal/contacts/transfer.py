"""Importing and exporting vCard files."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from skillhub.connectors.clients.session import ServiceError, Unconfirmed
from skillhub.core.errors import Conflict
from skillhub.personal.contacts import actions, details, keys, vcard
from skillhub.personal.contacts.books import MAX_CONTACTS, Book, digest
from skillhub.personal.contacts.details import LISTS, TEXTS, Details
from skillhub.personal.contacts.models import Contact
from skillhub.personal.contacts.vcard import Line

_OF_THE_EXPORT = ("REV", "PRODID")  # These differ each time that a phone writes the same contact.


@dataclass
class Outcome:
    added: int = 0
    completed: int = 0
    known: int = 0
    passed_over: int = 0  # Groups and empty cards.


def import_file(book: Book, data: bytes) -> Outcome:
    """A contact that is there already gains what it lacks and loses nothing. All is read before any is written."""
    no_cards = ValidationError(_("This file has no vCard in it. Export the contacts as vCard (.vcf), in UTF-8."))
    if not (count := data.upper().count(b"BEGIN:VCARD")):
        raise no_cards
    if count > MAX_CONTACTS:
        book.check_room(count)
    book.refresh()
    outcome, present, rows = Outcome(), _Present(book), dict[uuid.UUID, Contact]()
    for lines in vcard.read(data):
        shown, source = details.of_lines(lines), _source(lines)
        if not shown.name or details.is_group(lines):
            outcome.passed_over += 1
        elif source in present.sources:
            outcome.known += 1
        elif found := present.find(details.uid_of(lines), shown):
            old = rows.get(found) or book.stored.get(pk=found)
            if (merged := _merged(own := vcard.read_one(old.card), lines)) == own:
                outcome.known += 1
            else:
                rows[found] = book.row(actions.readable(merged), old.file_name, source)
                rows[found].etag = old.etag
                outcome.completed += 1
        else:
            row = book.row(details.completed(lines, present.free_uid(details.uid_of(lines), source)), source=source)
            rows[row.pk] = row
            outcome.added += 1
        present.sources.add(source)
    if outcome == Outcome():
        raise no_cards
    book.check_room(outcome.added)
    _save(book, list(rows.values()))
    return outcome


def _save(book: Book, rows: list[Contact]) -> None:
    saved = 0
    try:
        for _row in book.save(rows):
            saved += 1
    except (ServiceError, Unconfirmed, Conflict) as error:
        problem = _("%(saved)d of %(count)d were saved. It stopped at %(name)s: %(cause)s Import it again to go on.")
        name = details.of_card(rows[saved].card).name[:100]
        raise ValidationError(problem % {"saved": saved, "count": len(rows), "name": name, "cause": error}) from None


def _source(lines: list[Line]) -> str:
    return digest(repr([(line.name, line.value) for line in lines if line.name not in _OF_THE_EXPORT]))


class _Present:
    """What the book held before the import. Two cards of one file are two contacts, unless they are the same card."""

    def __init__(self, book: Book) -> None:
        self.sources, self._new_uids = set[str](), set[str]()
        self._by_uid = dict[str, uuid.UUID]()
        self._by_name_and_way = defaultdict[tuple[str, str], list[tuple[uuid.UUID, str]]](list)
        for pk, uid, source, name, numbers, emails in book.rows.values_list(
            "pk", "uid", "source", "name_key", "numbers", "emails"
        ):
            self.sources.add(source)
            self._by_uid[uid] = pk
            for way in numbers.split() + emails.split() or [""]:
                self._by_name_and_way[name, self._ending(way)].append((pk, way))

    def find(self, uid: str, shown: Details) -> uuid.UUID | None:
        """The same UID; or the same name, with a number or email in common or with neither on both sides."""
        if uid and uid in self._by_uid:
            return self._by_uid[uid]
        ways = [keys.number(each.value) for each in shown.phones] + [keys.fold(each.value) for each in shown.emails]
        for way in list(filter(None, ways)) or [""]:
            for pk, theirs in self._by_name_and_way.get((keys.name_key(shown.name), self._ending(way)), ()):
                if way == theirs or keys.is_same_number(way, theirs):
                    return pk
        return None

    def free_uid(self, uid: str, source: str) -> str:
        uid = uid if uid and uid not in self._new_uids else str(uuid.UUID(source))
        self._new_uids.add(uid)
        return uid

    @staticmethod
    def _ending(way: str) -> str:
        return way[-keys.WHOLE_NUMBER :] if way.lstrip("+").isdigit() else way


def _merged(own: list[Line], theirs: list[Line]) -> list[Line]:
    old, new = details.of_lines(own), details.of_lines(theirs)
    gained = {field: getattr(old, field) or getattr(new, field) for field in TEXTS}
    for field in LISTS:
        held = getattr(old, field)
        lacking = (each for each in getattr(new, field) if not any(keys.is_same(field, each[1], x[1]) for x in held))
        gained[field] = (*held, *lacking)
    lines = details.changed(own, replace(old, **gained))
    if own[0] != theirs[0]:  # Versions 3.0 and 4.0 write a photo and much else differently.
        return lines
    settled = {*(line.name for line in lines), *LISTS.values(), *TEXTS.values(), *_OF_THE_EXPORT, "UID"}
    return lines + [line for line in theirs if line.name not in settled and not line.group]


def export_file(book: Book) -> Iterator[bytes]:
    """No cursor stays open between two pieces."""
    ids = list(book.rows.order_by("order", "id").values_list("pk", flat=True))
    for at in range(0, len(ids), 200):
        some = Contact.objects.filter(pk__in=ids[at : at + 200]).order_by("order", "id")
        yield "".join(some.values_list("card", flat=True)).encode()
