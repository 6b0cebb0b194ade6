"""An address book on a CardDAV server, and Skillhub's copy of it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from itertools import islice

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.dav.collection import FETCHED_AT_ONCE, Collection, Item
from skillhub.core.errors import Conflict
from skillhub.personal.contacts import vcard
from skillhub.personal.contacts.books import MAX_CONTACTS, Book, changed_meanwhile, too_many
from skillhub.personal.contacts.models import Contact, Copy
from skillhub.personal.contacts.vcard import Line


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
            raise ServiceError(too_many())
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
