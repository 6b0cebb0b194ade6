"""A user's address book, as Skillhub keeps it. Reading `rows` never waits on the network."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.personal.contacts import details, keys, vcard
from skillhub.personal.contacts.models import Contact
from skillhub.personal.contacts.vcard import Line

MAX_CONTACTS = 50_000
_FROM_THE_CARD = ["deleted_at", "is_listed", "order", "name_key", "names", "numbers", "emails", "words", "uid", "card"]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def changed_meanwhile() -> Conflict:
    return Conflict(_("This contact was changed or deleted in the meantime. Look at it again."))


def too_many() -> str:
    return _("An address book can hold %(most)s contacts.") % {"most": f"{MAX_CONTACTS:,}"}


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
            raise ValidationError(too_many())

    def _store(self, rows: Iterable[Contact], *columns: str) -> None:
        columns = (*_FROM_THE_CARD, "etag", *columns)
        Contact.objects.bulk_create(rows, 500, update_conflicts=True, update_fields=columns, unique_fields=["id"])
