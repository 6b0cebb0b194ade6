"""The writes that the page and the tools share."""

from collections.abc import Callable
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.core.undo import UNDO_PERIOD
from skillhub.personal.contacts import details, vcard
from skillhub.personal.contacts.books import Book, changed_meanwhile
from skillhub.personal.contacts.details import Details
from skillhub.personal.contacts.models import Contact, Copy
from skillhub.personal.contacts.vcard import Line


def add(book: Book, new: Details, uid: UUID) -> Contact:
    """With the same `uid`, a repeat adds no second one."""
    book.check_room(1)
    book.add(row := book.row(readable(details.new_card(new, str(uid)))))
    return row


def change(book: Book, contact: Contact, seen: str, edit: Callable[[Details], Details]) -> None:
    """`seen` is the digest of the details that the user was shown."""
    contact = _as_seen(book, contact, seen)
    lines = vcard.read_one(contact.card)
    if (new := details.changed(lines, edit(details.of_lines(lines)))) != lines:
        book.replace(contact, readable(new))


def delete(book: Book, contact: Contact, seen: str) -> None:
    book.delete(_as_seen(book, contact, seen))


def purge_contacts() -> None:
    """Those deleted a while ago, and the copies of address books that are no longer chosen."""
    Contact.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()
    with transaction.atomic():
        Copy.objects.filter(place__is_chosen=False).delete()
        Contact.objects.filter(place__is_chosen=False).delete()


def readable(lines: list[Line]) -> list[Line]:
    """A card that has grown past the limits could not be read back."""
    try:
        vcard.read_one(vcard.write(lines))
    except ValidationError:
        raise ValidationError(_("A contact can have 2 MB, and 1,000 properties.")) from None
    return lines


def _as_seen(book: Book, contact: Contact, seen: str) -> Contact:
    contact = book.current(contact)
    if details.of_card(contact.card).digest != seen:
        raise changed_meanwhile()
    return contact
