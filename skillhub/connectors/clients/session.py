"""Requests to a connected service's JSON API, retried within one deadline where that is safe."""

import json
import random
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from itertools import count
from urllib.parse import quote, urlencode

from django.utils.translation import gettext

from skillhub.accounts.models import User
from skillhub.connectors import grants
from skillhub.connectors.needs import NeedsConnection
from skillhub.core import guarded
from skillhub.engine.schema import Json

FIRST_PAUSE, MAX_FAILURES, MAX_PAGES = 0.5, 3, 100
GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class ServiceError(Exception):
    """Nothing was changed. The message is for the user and the model."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Unconfirmed(Exception):
    """A write may have happened."""


@dataclass(frozen=True)
class Fault:
    """What an error reply means."""

    message: str
    code: str = ""
    throttled: bool = False  # Turned away untouched, so any request can be made again.
    about_account: bool = False  # Its status says nothing about the item asked for.


def address(base: str, item_id: str = "", query: Mapping[str, object] = {}) -> str:
    if item_id and not item_id.strip("."):  # Encoding leaves dots alone, and they would climb the path.
        raise ServiceError("That is not an id.")
    path = f"{base}/{quote(item_id, safe='')}" if item_id else base
    given = {name: value for name, value in query.items() if value != ""}
    return f"{path}?{urlencode(given, safe='$', quote_via=quote)}" if given else path


class Session(ABC):
    """The requests of one tool call."""

    provider: str
    name: str
    headers: Mapping[str, str] = {}

    def __init__(self, user: User, scopes: Collection[str], seconds: float) -> None:
        self._user, self._scopes, self._deadline = user, scopes, time.monotonic() + seconds
        self._may_have_written = False

    @abstractmethod
    def fault(self, status: int, error: Json) -> Fault: ...

    @abstractmethod
    def next_page(self, first_url: str, page: Json) -> str: ...

    def get(self, url: str) -> Json | None:
        try:
            return self.send("GET", url)
        except ServiceError as error:
            if error.status in GONE:
                return None
            raise

    def items(self, url: str, key: str) -> Iterator[Json]:
        """Fetched as they are needed. A page can be empty and still lead to another."""
        page_url = url
        for _ in range(MAX_PAGES):
            page = self.send("GET", page_url)
            yield from page.get(key) or ()
            if not (page_url := self.next_page(url, page)):
                return
        raise ServiceError(f"{self.name} has more than {MAX_PAGES} pages for this. Ask for less at a time.")

    def send(
        self,
        method: str,
        url: str,
        body: Json | None = None,
        *,
        done_before: Collection[int | str] = (),
        headers: Mapping[str, str] = {},
    ) -> Json:
        """A write is repeated only if `done_before` has the statuses or codes by which the service spots a repeat."""
        try:
            return self._send(method, url, body, done_before, {**self.headers, **headers})
        except (ServiceError, NeedsConnection) as error:
            if self._may_have_written:
                raise Unconfirmed(str(error)) from None
            raise

    def _send(
        self, method: str, url: str, body: Json | None, done_before: Collection[int | str], headers: Mapping[str, str]
    ) -> Json:
        is_write, failures = method != "GET", 0
        for attempt in count():
            pause = FIRST_PAUSE * 2**attempt * random.uniform(0.75, 1.25)
            try:
                response = self._request(method, url, body, headers)
            except guarded.RequestFailed as error:
                fault, arrived = Fault(str(error)), error.maybe_sent
            else:
                status, reply = response.status, _parsed(response)
                if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
                    self._may_have_written |= is_write
                    if reply is None or not (reply or is_write):
                        raise ServiceError(gettext("The reply from %(name)s could not be read.") % {"name": self.name})
                    return reply
                details = (reply or {}).get("error")
                fault = self.fault(status, details if isinstance(details, dict) else {})
                if not fault.about_account and (status in done_before or fault.code in done_before):
                    self._may_have_written = True
                    return reply or {}
                arrived = status >= HTTPStatus.INTERNAL_SERVER_ERROR
                if not (arrived or fault.throttled):
                    raise ServiceError(fault.message, 0 if fault.about_account else status)
                pause = retry_after(response) or pause
            self._may_have_written |= is_write and arrived
            failures += not fault.throttled
            could_double = is_write and arrived and not done_before
            if could_double or failures == MAX_FAILURES or time.monotonic() + pause >= self._deadline:
                break
            time.sleep(pause)
        raise ServiceError(fault.message)

    def _request(self, method: str, url: str, body: Json | None, headers: Mapping[str, str]) -> guarded.Response:
        if (seconds := round(self._deadline - time.monotonic(), 2)) <= 0:
            raise ServiceError(gettext("%(name)s took too long to answer.") % {"name": self.name})
        options: Json = {"json": body, "headers": headers, "seconds": seconds}
        return grants.request(self._user, self.provider, self._scopes, method, url, **options)

    def plain_fault(self, status: int, error: Json, code: str) -> Fault:
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            return Fault(
                gettext("%(name)s is limiting requests at present. Try again in a minute.") % {"name": self.name},
                code,
                throttled=True,
            )
        return Fault(f"{self.name} answered HTTP {status}. {str(error.get('message') or '')[:300]}".strip(), code)

    def lacks_permission(self) -> Fault:
        return Fault(
            gettext("%(name)s did not allow this. Reconnect it on the Connections page.") % {"name": self.name},
            about_account=True,
        )


def _parsed(response: guarded.Response) -> Json | None:
    try:
        reply = json.loads(response.body or "{}")
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None


def retry_after(response: guarded.Response) -> float:
    """Seconds, which Microsoft may give with a fraction."""
    text = response.headers.get("retry-after", "")
    return float(text) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else 0
