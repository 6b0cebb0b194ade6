"""What the readers of both kinds of source share."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any, Protocol, TypeVar

from django.conf import settings
from django.utils.translation import gettext as _

from skillhub.core import guarded
from skillhub.mirrors.sources.places import Place
from skillhub.skillformat import Failure, Found, SourceRefused

T = TypeVar("T")
Bookmark = dict[str, str]


class NotThere(SourceRefused):
    """The server answered, but not as this kind of source does."""


class NotAllowed(NotThere):
    pass


class Busy(SourceRefused):
    """The server asks for fewer requests."""


class Patience(Protocol):
    def held_during(self, work: Callable[[], T]) -> T:
        """Runs slow work, and raises if the check is stopped meanwhile."""

    def renew(self) -> None: ...


@dataclass(frozen=True)
class Visit:
    place: Place
    bookmark: Bookmark  # From the last whole reading, if any.
    stamps: Mapping[str, str]  # For each path that is up to date, the digest that the index gave.
    scratch: Path
    patience: Patience


@dataclass(frozen=True)
class Sighting:
    path: str
    what: Found | Failure | None  # None: its stamp has not changed, so it was not downloaded.
    stamp: str = ""


@dataclass
class Reading:
    kind: str
    bookmark: Bookmark  # Final once `sightings` has ended.
    revision: str = ""
    sightings: Iterable[Sighting] | None = None  # None: nothing has changed.
    total: int = 0
    paths: set[str] = field(default_factory=set)


def basic(credentials: str) -> str:
    return f"Basic {b64encode(credentials.encode()).decode()}"


def send(url: str, *, home: str, authorization: str, content: bytes | None = None, **more: Any) -> guarded.Response:
    """A reply of 200 or 304, whole. `authorization` goes only to the origin of `home`. Raises SourceRefused."""
    origin = guarded.origin(url)
    secret = {"authorization": authorization} if authorization and origin == guarded.origin(home) else {}
    method = "GET" if content is None else "POST"
    try:
        reply = guarded.request(
            method, url, internal_hosts=settings.INTERNAL_HOSTS, secret_headers=secret, content=content, **more
        )
    except guarded.RequestFailed as error:
        raise SourceRefused(str(error)) from None
    answered = _("%(origin)s answered HTTP %(status)s.") % {"origin": guarded.origin(reply.url), "status": reply.status}
    if reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        advice = _("The token may have expired, or lack the right to read it.") if secret else _("It may need a token.")
        raise NotAllowed(
            _("%(answered)s %(advice)s Or the address is wrong, or was revoked.")
            % {"answered": answered, "advice": advice}
        )
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        raise Busy(
            _("%(answered)s It wants fewer requests. The next check goes on from here.") % {"answered": answered}
        )
    if reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise SourceRefused(_("%(answered)s The next check tries again.") % {"answered": answered})
    if reply.status not in (HTTPStatus.OK, HTTPStatus.NOT_MODIFIED):
        raise NotThere(answered)
    if reply.truncated:
        raise SourceRefused(
            _("The download from %(origin)s is over the limit of %(size)s MiB.")
            % {"origin": origin, "size": f"{more['max_bytes'] / 2**20:g}"}
        )
    return reply
