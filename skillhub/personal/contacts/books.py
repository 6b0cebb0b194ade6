"""A user's address book: Skillhub's own, or one on a CardDAV server. Reading `rows` never waits on the network."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from itertools import islice

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.dav.collection import FETCHED_AT_ONCE, Collection, Item, chosen
from skillhub.connectors.dav.models import Purpose
from skillhub.core.errors import Conflict
from skillhub.core.undo import UNDO_PERIOD
from skillhub.personal.contacts import details, keys, vcard
from skillhub.personal.contacts.models import Contact, Copy
from skillhub.personal.contacts.vcard import Line

MAX_CONTACTS = 50_000
_FROM_THE_CARD = ["deleted_at", "is_listed", "order", "name_key", "names", "numbers", "emails", "words", "uid", "card"]


def book_of(user: User, seconds: float = 30) -> "Book":
    collection = chosen(user, Purpose.CONTACTS, seconds)
    return RemoteBook(user, collection) if collection else Book(user)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def changed_meanwhile() -> Conflict:
    return Conflict(_("This contact was changed or deleted in the meantime. Look at it again."))


class Book:
    """Skillhub's own. A write raises Conflict unless the contact is still as `current` gave it."""

    place_id: int | None = None
    title, origin, account = "", "", "Skillhub"

    def __init__(self, user: User) -> None:
        self.user = user

    @property
    def stored(self) -> QuerySet[Contact]:
        return Contact.objects.filter(owner=self.user, place=self.place_id)

    @property
    def rows(self) -> QuerySet[Contact]:
        return self.stored.filter(deleted_at=None, is_listed__in=[True])  # As a bare column, SQLite's index stops here.

    @property
    def deleted(self) -> QuerySet[Contact]:
        return self.stored.filter(deleted_at__isnull=False).order_by("-deleted_at")

    @property
    def is_copied(self) -> bool:
        """False until `rows` has held all of it."""
        return True

    def refresh(self) -> bool:
        """Brings `rows` up to date. True if that changed any."""
        return False

    def current(self, contact: Contact) -> Contact:
        return contact

    def row(self, lines: list[Line], file_name: str = "", source: str = "") -> Contact:
        """Not saved."""
        shown, uid = details.of_lines(lines), details.uid_of(lines)
        file_name = file_name or f"{digest(uid)}.vcf"
        names = " ".join(keys.name_parts(" ".join([shown.name, *details.other_names(lines)])))
        listed = [each.value for each in (*shown.emails, *shown.addresses)]
        return Contact(
            id=uuid.uuid5(uuid.NAMESPACE_URL, f"{self.user.pk}/{self.place_id}/{file_name}"),
            owner_id=self.user.pk,
            place_id=self.place_id,
            is_listed=bool(shown.name) and not details.is_group(lines),
            order=keys.fold(shown.name)[:100],
            name_key=keys.name_key(shown.name),
            names=f"{names} {keys.name_key(shown.name)}",
            numbers="\n".join(["", *(keys.number(each.value) for each in shown.phones), ""]),
            emails="\n".join(["", *(keys.fold(each.value) for each in shown.emails), ""]),
            words=keys.fold(" ".join([names, shown.company, shown.job_title, *listed, shown.notes])),
            file_name=file_name,
            uid=uid,
            source=source,
            card=vcard.write(lines),
        )

    def save(self, rows: list[Contact]) -> Iterator[Contact]:
        """New ones and new versions, all or none. Gives each back once it is stored."""
        with transaction.atomic():
            self._store(rows, "source")
        return iter(rows)

    def add(self, row: Contact) -> None:
        self._store([row])

    def replace(self, old: Contact, lines: list[Line]) -> None:
        new = self.row(lines, old.file_name)
        if not self.rows.filter(pk=old.pk, card=old.card).update(
            **{name: getattr(new, name) for name in _FROM_THE_CARD}
        ):
            raise changed_meanwhile()

    def delete(self, contact: Contact) -> None:
        if not self.rows.filter(pk=contact.pk, card=contact.card).update(deleted_at=timezone.now()):
            raise changed_meanwhile()

    def restore(self, contact: Contact) -> None:
        self.deleted.filter(pk=contact.pk).update(deleted_at=None)

    def check_room(self, count: int) -> None:
        if self.rows.count() + count > MAX_CONTACTS:
            raise ValidationError(_("An address book can hold %(most)s contacts.") % {"most": f"{MAX_CONTACTS:,}"})

    def _store(self, rows: Iterable[Contact], *columns: str) -> None:
        columns = (*_FROM_THE_CARD, "etag", *columns)
        Contact.objects.bulk_create(rows, 500, update_conflicts=True, update_fields=columns, unique_fields=["id"])


class RemoteBook(Book):
    """Each write goes to the server first, then to the copy. It raises what `Collection` does, too."""

    def __init__(self, user: User, collection: Collection) -> None:
        super().__init__(user)
        self._remote, self.place_id = collection, collection.place_id
        self.title, self.origin, self.account = collection.name, collection.origin, collection.account

    @property
    def is_copied(self) -> bool:
        return Copy.objects.filter(place=self.place_id).exists()

    def refresh(self) -> bool:
        """What has arrived is kept, so after a deadline the next call goes on from there."""
        version = self._remote.version()
        before = Copy.objects.filter(place=self.place_id).values_list("version", flat=True).first()
        if version and version == before:
            return False
        known = dict(self.stored.filter(deleted_at=None).values_list("file_name", "etag"))
        there = self._remote.etags()
        if len(there) > MAX_CONTACTS:
            raise ServiceError(_("An address book can hold %(most)s contacts.") % {"most": f"{MAX_CONTACTS:,}"})
        gone = list(known.keys() - there.keys())
        for at in range(0, len(gone), 5000):
            self.stored.filter(deleted_at=None, file_name__in=gone[at : at + 5000]).delete()
        items = self._remote.fetch(name for name, etag in there.items() if known.get(name) != etag)
        while some := [self._copy_of(item) for item in islice(items, FETCHED_AT_ONCE)]:
            self._store(some)
        with self._while_connected():
            Copy.objects.update_or_create(place_id=self._remote.place_id, defaults={"version": version})
        return before is None or known != there

    def current(self, contact: Contact) -> Contact:
        if not (item := self._remote.get(contact.file_name)):
            self.rows.filter(pk=contact.pk).delete()
            raise changed_meanwhile()
        self._store([row := self._copy_of(item)])
        return row

    def save(self, rows: list[Contact]) -> Iterator[Contact]:
        for row in rows:
            if row.etag:
                self._put(Item(row.file_name, row.etag, ""), row)
            else:
                self._remote.create(row.file_name, row.card)
            row.etag = ""
            self._store([row], "source")
            yield row

    def add(self, row: Contact) -> None:
        self._remote.create(row.file_name, row.card)
        super().add(row)

    def replace(self, old: Contact, lines: list[Line]) -> None:
        self._put(Item(old.file_name, old.etag, old.card), new := self.row(lines, old.file_name))
        self._store([new])

    def delete(self, contact: Contact) -> None:
        with self._unless_changed():
            self._remote.delete(contact.file_name, contact.etag)
        contact.deleted_at, contact.etag = timezone.now(), ""
        self._store([contact])

    def restore(self, contact: Contact) -> None:
        self._remote.create(contact.file_name, contact.card)
        super().restore(contact)

    def _put(self, old: Item, new: Contact) -> None:
        with self._unless_changed():
            self._remote.replace(old, new.card)

    def _copy_of(self, item: Item) -> Contact:
        try:
            lines = vcard.read_one(item.text)
        except ValidationError:  # One bad card must not hide the others.
            lines = []
        row = self.row(lines, item.name)
        row.etag = item.etag
        return row

    def _store(self, rows: Iterable[Contact], *columns: str) -> None:
        with self._while_connected():
            super()._store(rows, *columns)

    @staticmethod
    @contextmanager
    def _while_connected() -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise Conflict(_("The address book was disconnected in the meantime.")) from None

    @staticmethod
    @contextmanager
    def _unless_changed() -> Iterator[None]:
        try:
            yield
        except ServiceError as error:
            if error.status == HTTPStatus.PRECONDITION_FAILED:
                raise changed_meanwhile() from None
            raise


def purge_contacts() -> None:
    """Those deleted a while ago, and the copies of address books that are no longer chosen."""
    Contact.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()
    with transaction.atomic():
        Copy.objects.filter(place__is_chosen=False).delete()
        Contact.objects.filter(place__is_chosen=False).delete()
