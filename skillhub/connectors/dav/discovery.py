"""Finds an account's calendars, task lists and address books, as RFC 6764 describes but without DNS."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from django.utils.translation import gettext as _

from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.dav import multistatus
from skillhub.connectors.dav.models import Purpose
from skillhub.connectors.dav.multistatus import Resource
from skillhub.connectors.dav.presets import Preset
from skillhub.connectors.dav.server import Login, PasswordRefused, Server, host_of
from skillhub.core.text import storable

SECONDS, MAX_HOMES, MAX_PLACES = 30, 5, 500
_LISTED = "D:displayname D:resourcetype C:supported-calendar-component-set"


@dataclass(frozen=True)
class Found:
    purpose: Purpose
    url: str
    name: str


def discover(login: Login, preset: Preset) -> list[Found]:
    """Either protocol is enough. Raises ServiceError if neither leads to a collection."""
    server, found, problems = Server(login, SECONDS), list[Found](), list[ServiceError]()
    for protocol, home_set, address in (
        ("caldav", "C:calendar-home-set", preset.calendars or login.address),
        ("carddav", "A:addressbook-home-set", preset.contacts or login.address),
    ):
        below = [f"{address.rstrip('/')}/{preset.path}"] if preset.path else []
        try:
            principal = _principal(server, [*below, address, server.resolve(address, f"/.well-known/{protocol}")])
            for home in _links(server, principal, home_set)[:MAX_HOMES]:
                found += _collections(server, home)
        except ServiceError as problem:
            # Taking an outage for "it has none" would undo the user's choices. The same host would refuse again.
            is_refusal = isinstance(problem, PasswordRefused)
            if not preset.contacts if is_refusal else problem.status not in (400, 403, 404, 405, 501):
                raise
            problems.append(problem)
    if found:
        return list(dict.fromkeys(found))[:MAX_PLACES]
    if problems:
        raise problems[0]
    raise ServiceError(_("This account has no calendar, task list or address book. Make one there, then try again."))


def _principal(server: Server, starts: list[str]) -> str:
    problem = _("No CalDAV or CardDAV service was found at %(host)s. Check the address.")
    failure = ServiceError(problem % {"host": host_of(starts[0])}, 404)
    for start in starts:
        try:
            if links := _links(server, start, "D:current-user-principal"):
                return links[0]
        except PasswordRefused:
            raise
        except ServiceError as error:
            # A web site often stands at the address itself, and answers with a page or an error of its own.
            if failure.status and (not error.status or error.status in (429, 500, 502, 503, 504)):
                failure = error
    raise failure


def _links(server: Server, url: str, name: str) -> list[str]:
    base, resources = server.ask("PROPFIND", url, multistatus.request("D:propfind", name), 0)
    return [server.resolve(base, link.text) for each in resources for link in each.all(f"{name}/D:href") if link.text]


def _collections(server: Server, home: str) -> Iterator[Found]:
    base, resources = server.ask("PROPFIND", home, multistatus.request("D:propfind", _LISTED), 1)
    for each in resources:
        url = server.resolve(base, each.href).rstrip("/")
        name = storable(each.text("D:displayname") or unquote(url.rpartition("/")[2]))[:200]
        yield from (Found(purpose, f"{url}/", name) for purpose in _purposes(each))


def _purposes(resource: Resource) -> list[Purpose]:
    if resource.all("D:resourcetype/A:addressbook"):
        return [Purpose.CONTACTS]
    if not resource.all("D:resourcetype/C:calendar"):
        return []
    held = {each.get("name", "").upper() for each in resource.all("C:supported-calendar-component-set/C:comp")}
    kinds = {"VEVENT": Purpose.EVENTS, "VTODO": Purpose.REMINDERS}
    return [purpose for kind, purpose in kinds.items() if kind in held or not held]  # Unsaid means all of them.
