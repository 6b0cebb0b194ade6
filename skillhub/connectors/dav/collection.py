"""The calendar, task list or address book that a user has chosen to use instead of Skillhub's own store."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import quote, unquote, urlsplit
from xml.sax.saxutils import escape

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.clients.session import GONE, ServiceError
from skillhub.connectors.dav import multistatus
from skillhub.connectors.dav.models import Account, Place, Purpose
from skillhub.connectors.dav.server import Login, PasswordRefused, Server, host_of
from skillhub.connectors.grants import LAST_USE_STEP
from skillhub.connectors.needs import Need, NeedsConnection
from skillhub.core import guarded
from skillhub.core.prepared import prepared_first
from skillhub.core.text import storable

FETCHED_AT_ONCE = 100  # Cards can hold photos.


@dataclass(frozen=True)
class Item:
    name: str  # Its file's name, such as "1f3a.ics". Other programs need not name it after its UID.
    etag: str
    text: str


def chosen(user: User, purpose: Purpose, seconds: float = 30) -> "Collection | None":
    """None where Skillhub's own store is in use. One query, and no network."""
    place = _chosen_place(user, purpose)
    return Collection(place, seconds) if place else None


@prepared_first
def _chosen_place(user: User, purpose: Purpose) -> QuerySet[Place]:
    return Place.objects.select_related("account").filter(account__user=user, purpose=purpose, is_chosen=True)


def need(user: User, purpose: Purpose) -> Need | None:
    collection = chosen(user, purpose)
    return collection.need if collection else None


class Collection:
    """Its requests share a deadline. Each may raise ServiceError or NeedsConnection, and a write Unconfirmed."""

    def __init__(self, place: Place, seconds: float) -> None:
        self._account = account = place.account
        self._server = Server(Login(account.address, account.username, account.password), seconds)
        self._holds_cards = place.purpose == Purpose.CONTACTS
        self.place_id, self.url, self.name, self.origin = place.pk, place.url, place.name, guarded.origin(place.url)
        self.username = account.username
        self.account = f"{place.name} ({account.username}, {host_of(account.address)})"

    @property
    def need(self) -> Need | None:
        return self._reconnect() if self._account.is_refused else None

    def events(self, start: datetime | None = None, end: datetime | None = None) -> list[Item]:
        """Whole series, each dated at its first instance. With no bounds, all of them."""
        bounds = {"start": start, "end": end}
        given = "".join(f' {side}="{at.astimezone(UTC):%Y%m%dT%H%M%SZ}"' for side, at in bounds.items() if at)
        return self._components("VEVENT", f"<C:time-range{given}/>" if given else "")

    def task_etags(self) -> dict[str, str]:
        """As `etags`, without the events of a calendar that holds both."""
        return {item.name: item.etag for item in self._components("VTODO", data="")}

    def version(self) -> str:
        """Changes with any item. Empty if the server keeps no such mark."""
        with self._in_use():
            resources = self._server.ask("PROPFIND", self.url, multistatus.request("D:propfind", "S:getctag"), 0)[1]
        return resources[0].text("S:getctag") if resources else ""

    def etags(self) -> dict[str, str]:
        """By name, for every item. With `fetch`, this keeps a copy up to date."""
        return {
            item.name: item.etag for item in self._items("PROPFIND", multistatus.request("D:propfind", "D:getetag"))
        }

    def fetch(self, names: Iterable[str]) -> Iterator[Item]:
        """Those that are still there."""
        root, data = ("A:addressbook", "A:address-data") if self._holds_cards else ("C:calendar", "C:calendar-data")
        hrefs = [f"<D:href>{escape(urlsplit(self._address(name)).path)}</D:href>" for name in names]
        depth = 0 if self._holds_cards else None  # RFC 6352, 8.7 and RFC 4791, 7.9.
        for at in range(0, len(hrefs), FETCHED_AT_ONCE):
            some = "".join(hrefs[at : at + FETCHED_AT_ONCE])
            query = multistatus.request(f"{root}-multiget", f"D:getetag {data}", some)
            yield from self._items("REPORT", query, data, depth)

    def get(self, name: str) -> Item | None:
        # Not a GET: a server that compresses its replies changes the ETag header, which then matches nothing.
        return next(self.fetch([name]), None)

    def create(self, name: str, text: str) -> bool:
        """False if an item of that name was there already. It is left as it is."""
        return self._write("PUT", name, text, {"if-none-match": "*"}, (HTTPStatus.PRECONDITION_FAILED,))

    def replace(self, item: Item, text: str) -> None:
        """A ServiceError with the status 412 says that it has changed or gone since it was read."""
        self._write("PUT", item.name, text, {"if-match": item.etag or "*"}, ())

    def delete(self, name: str, etag: str = "") -> bool:
        """False if it was gone already. With an etag, only that version is deleted."""
        return self._write("DELETE", name, None, {"if-match": etag} if etag else {}, GONE)

    def _components(self, kind: str, test: str = "", data: str = "C:calendar-data") -> list[Item]:
        wanted = f'<C:comp-filter name="VCALENDAR"><C:comp-filter name="{kind}">{test}</C:comp-filter></C:comp-filter>'
        query = multistatus.request("C:calendar-query", f"D:getetag {data}", f"<C:filter>{wanted}</C:filter>")
        return self._items("REPORT", query, data)

    def _items(self, method: str, body: str, data: str = "", depth: int | None = 1) -> list[Item]:
        with self._in_use():
            resources = self._server.ask(method, self.url, body, depth)[1]
        own_name = unquote(self.url.rstrip("/").rpartition("/")[2])  # iCloud lists it too, at times with no slash.
        return [
            Item(name, each.text("D:getetag"), each.text(data) if data else "")
            for each in resources
            if (name := storable(unquote(each.href.rpartition("/")[2]))) not in ("", own_name)
            and each.text(data or "D:getetag")
        ]

    def _write(
        self, method: str, name: str, text: str | None, headers: Mapping[str, str], done_before: tuple[int, ...]
    ) -> bool:
        if text is not None:
            headers = {**headers, "content-type": f"text/{'vcard' if self._holds_cards else 'calendar'}; charset=utf-8"}
        with self._in_use():
            response = self._server.send(method, self._address(name), text, headers)
        if response.status in done_before:
            return False
        if response.status not in (HTTPStatus.OK, HTTPStatus.CREATED, HTTPStatus.NO_CONTENT):
            raise self._server.refusal(response)
        return True

    def _address(self, name: str) -> str:
        if not name.strip(".") or "/" in name:  # It would be the collection itself, or outside it.
            raise ServiceError("That is not an id.")
        return self.url + quote(name, safe="@", errors="replace")

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        """A refused password is not sent again: servers lock an account after a few tries."""
        account, now = self._account, timezone.now()
        if account.is_refused:
            raise NeedsConnection(self._reconnect())
        unchanged = Account.objects.filter(pk=account.pk, connected_at=account.connected_at)
        if not account.last_used_at or now - account.last_used_at >= LAST_USE_STEP:
            account.last_used_at = now
            unchanged.update(last_used_at=now)
        try:
            yield
        except PasswordRefused:
            account.is_refused = True
            unchanged.update(is_refused=True)
            raise NeedsConnection(self._reconnect()) from None

    def _reconnect(self) -> Need:
        why = _("%(host)s refused the password of %(name)s. Reconnect to go on.")
        about = {"host": self._server.host, "name": self._account.username}
        return Need(_("Reconnect"), why % about, _("Reconnect"), reverse("dav:reconnect"))
