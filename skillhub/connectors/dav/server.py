"""Requests to one user's DAV server, all within one deadline."""

import base64
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.utils.translation import gettext

from skillhub.connectors.clients.session import FIRST_PAUSE, ServiceError, Unconfirmed
from skillhub.connectors.dav import multistatus, trust
from skillhub.connectors.dav.multistatus import Resource
from skillhub.core import guarded
from skillhub.core.database import release_connection

MAX_REPLY = 32 * 2**20
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (429, 502, 503, 504)


class PasswordRefused(ServiceError):
    pass


@dataclass(frozen=True)
class Login:
    address: str
    username: str
    password: str = field(repr=False)


def host_of(url: str) -> str:
    return urlsplit(guarded.origin(url)).netloc


class Server:
    def __init__(self, login: Login, seconds: float) -> None:
        self._login, self._deadline, self.host = login, time.monotonic() + seconds, host_of(login.address)

    def ask(self, method: str, url: str, body: str, depth: int | None) -> tuple[str, list[Resource]]:
        """A PROPFIND or REPORT. Also gives the address that answered, which the hrefs are relative to."""
        headers = {"content-type": "application/xml; charset=utf-8"} | ({} if depth is None else {"depth": str(depth)})
        for _ in range(guarded.MAX_REDIRECTS + 1):
            response = self.send(method, url, body, headers)
            if response.status not in _REDIRECTS:
                break
            url = self.resolve(url, response.headers.get("location", ""))
        if response.status != HTTPStatus.MULTI_STATUS:
            raise self.refusal(response)
        try:
            return url, list(multistatus.read(response.body))
        except ValueError:
            raise ServiceError(
                gettext("The reply from %(host)s is incomplete or could not be read.") % {"host": self.host}
            ) from None

    def resolve(self, base: str, href: str) -> str:
        try:
            return urljoin(base, href.strip())
        except ValueError:
            raise ServiceError(gettext("%(host)s gave an address that is not valid.") % {"host": self.host}) from None

    def send(self, method: str, url: str, body: str | None = None, headers: Mapping[str, str] = {}) -> guarded.Response:
        """A read is tried twice if the server is busy. A write is sent once."""
        is_write = method in ("PUT", "DELETE")
        try:
            response = self._request(method, url, body, headers)
            if not is_write and response.status in _PASSING and time.monotonic() + 2 * FIRST_PAUSE < self._deadline:
                time.sleep(FIRST_PAUSE)
                response = self._request(method, url, body, headers)
        except guarded.RequestFailed as error:
            raise (Unconfirmed if is_write and error.maybe_sent else ServiceError)(str(error)) from None
        if guarded.origin(response.url) != guarded.origin(url):  # Without the password, so its answer means nothing.
            raise ServiceError(gettext("%(host)s redirected to another site.") % {"host": self.host})
        if response.status == HTTPStatus.UNAUTHORIZED:
            raise PasswordRefused(gettext("%(host)s refused the user name or password.") % {"host": self.host})
        if is_write and response.status >= 500 and response.status != HTTPStatus.INSUFFICIENT_STORAGE:
            raise Unconfirmed(
                gettext("%(host)s answered HTTP %(status)s.") % {"host": self.host, "status": response.status}
            )
        if response.truncated and not is_write:
            raise ServiceError(
                gettext("The reply from %(host)s is over %(limit)s MB.")
                % {"host": self.host, "limit": MAX_REPLY // 2**20}
            )
        return response

    def refusal(self, response: guarded.Response) -> ServiceError:
        """The body is never quoted: it could repeat the request's headers."""
        meaning = {
            403: gettext("It does not allow this. The collection may be read-only."),
            404: gettext("Nothing is at that address. Check the choice on the Connections page."),
            412: gettext("The item was changed there in the meantime. Look at it again."),
            429: gettext("It is limiting requests at present. Try again in a minute."),
            507: gettext("The account is full."),
        }.get(response.status, "")
        return ServiceError(
            (
                gettext("%(host)s answered HTTP %(status)s. %(meaning)s")
                % {"host": self.host, "status": response.status, "meaning": meaning}
            ).strip(),
            response.status,
        )

    def _request(self, method: str, url: str, body: str | None, headers: Mapping[str, str]) -> guarded.Response:
        if not trust.is_related(url, self._login.address):
            other = host_of(url) or gettext("an address that is not valid")
            raise ServiceError(
                gettext("%(host)s points to %(other)s. The password was not sent there.")
                % {"host": self.host, "other": other}
            )
        if not trust.is_protected(url, settings.INTERNAL_HOSTS):
            raise ServiceError(
                gettext("The password is not sent to %(url)s over plain HTTP. Use https.") % {"url": host_of(url)}
            )
        if (seconds := round(self._deadline - time.monotonic(), 2)) <= 0:
            raise ServiceError(gettext("%(host)s took too long to answer.") % {"host": self.host})
        basic = base64.b64encode(f"{self._login.username}:{self._login.password}".encode()).decode()
        release_connection()
        return guarded.request(
            method,
            url,
            internal_hosts=settings.INTERNAL_HOSTS,
            headers=headers,
            secret_headers={"authorization": f"Basic {basic}"},
            content=None if body is None else body.encode(errors="replace"),
            seconds=seconds,
            max_bytes=MAX_REPLY,
        )
