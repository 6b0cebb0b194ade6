"""The one HTTP client for addresses that a user, a skill or a model chose."""

import base64
import re
import socket
import zlib
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from json import dumps
from typing import Any

import httpx

from skillhub.core import bodies, dialing
from skillhub.core.deadline import Deadline
from skillhub.core.words import gettext

MAX_REDIRECTS = 5

_HOST = re.compile(rb"[a-z0-9._-]{1,254}|[0-9a-f.]*:[0-9a-f:.]+", re.IGNORECASE)
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile("[^\0-\x08\n-\x1f\x7f\ud800-\udfff]*")
_OUR_HEADERS = frozenset({"host", "content-length", "transfer-encoding", "accept-encoding", "connection"})
_CREDENTIAL_HEADERS = frozenset({"authorization", "proxy-authorization", "cookie"})


@dataclass(frozen=True)
class Response:
    status: int
    url: str = field(repr=False)  # After redirects. Its path and query may hold a key.
    media_type: str
    charset: str | None  # From the header, if it names one that Python knows.
    body: bytes = field(repr=False)
    truncated: bool
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)


class RequestFailed(Exception):
    """The message names the host, but never a path, a query or a header's value."""

    def __init__(self, message: str, maybe_sent: bool = False) -> None:
        super().__init__(message)
        self.maybe_sent = maybe_sent


class AddressRefused(RequestFailed):
    pass


def origin(url: str) -> str:
    """`scheme://host[:port]`, or "" for a URL that `request` cannot use."""
    parsed = _parse(url)
    return _origin(parsed) if parsed else ""


def request(
    method: str,
    url: str,
    *,
    internal_hosts: Collection[str],
    headers: Mapping[str, str] = {},
    secret_headers: Mapping[str, str] = {},
    json: Any = None,
    content: bytes | None = None,
    seconds: float = 30,
    max_bytes: int = 10 * 1024 * 1024,
) -> Response:
    """Make a request and follow its redirects, all within `seconds`. Any but a GET or HEAD is sent at most once.

    The body is `json`, or `content` with a Content-Type among the headers.
    """
    target = _parse(url)
    if target is None:
        raise RequestFailed(gettext("The address is not a valid http or https URL."))
    if not _TOKEN.fullmatch(method):
        raise RequestFailed(gettext("The request to %(host)s has no valid HTTP method.") % {"host": _name(target)})
    method = method.upper()
    public = {"user-agent": "Skillhub", "accept": "*/*"} | _checked(headers, target)
    secret = _basic_auth(target) | {name: public.pop(name) for name in _CREDENTIAL_HEADERS & public.keys()}
    secret |= _checked(secret_headers, target)
    body = content if json is None else _json_body(json, target)

    with closing(_Call(internal_hosts, seconds, max_bytes, public, secret)) as call:
        if method in ("GET", "HEAD"):
            return call.read(method, target, body)
        return call.write(method, target, body)


class _Call:
    """One call of `request`: its hops share a deadline."""

    def __init__(
        self,
        internal_hosts: Collection[str],
        seconds: float,
        max_bytes: int,
        headers: dict[str, str],
        secret_headers: dict[str, str],
    ) -> None:
        self._internal_hosts = internal_hosts
        self._max_bytes = max_bytes
        self._headers = headers
        self._secret_headers = secret_headers
        self._deadline = Deadline(seconds)
        self._sent = False

    def close(self) -> None:
        self._deadline.close()

    def read(self, method: str, url: httpx.URL, body: bytes | None, *, follows_write: bool = False) -> Response:
        for _ in range(MAX_REDIRECTS + 1 - follows_write):
            response, location = self._exchange(method, url, body)
            if location is None:
                return response
            target = _parse(location, base=url)
            if target is None:
                raise self._failure(
                    gettext("%(host)s redirected to something that is not a valid http or https URL.")
                    % {"host": _name(url)}
                )
            if _origin(target) != _origin(url):
                if follows_write:
                    raise self._failure(gettext("%(host)s redirected to another site.") % {"host": _name(url)})
                # For good: another site must not choose which of the first site's paths gets them.
                self._secret_headers = {}
            url, body = target, None
        raise self._failure(
            gettext("%(host)s redirected more than %(limit)s times.") % {"host": _name(url), "limit": MAX_REDIRECTS}
        )

    def write(self, method: str, url: httpx.URL, body: bytes | None) -> Response:
        response, location = self._exchange(method, url, body)
        # Only 303 says that the write was accepted. A 302 may as well lead to a sign-in page.
        # WebDAV's reads are no writes, and a GET of the new address would not answer them.
        is_accepted = response.status == 303 and method not in ("PROPFIND", "REPORT")
        target = _parse(location, base=url) if location and is_accepted else None
        if target and _origin(target) == _origin(url):
            # The write has happened. Reporting the next page's failure would invite a second one.
            with suppress(RequestFailed):
                page = self.read("GET", target, None, follows_write=True)
                if page.status < 400:
                    return page
        return response

    def _exchange(self, method: str, url: httpx.URL, body: bytes | None) -> tuple[Response, str | None]:
        """One request and its reply, with the place that it redirects to."""
        try:
            checked = self._checked_addresses(url)
            # A bare transport has no proxies, cookies, redirects or retries.
            with (
                httpx.HTTPTransport(verify=dialing.ssl_context()) as transport,
                closing(self._send(transport, checked, method, url, body)) as reply,
            ):
                location = reply.headers["location"] if reply.has_redirect_location else None
                unwanted = location is not None and method in ("GET", "HEAD")
                content = b"" if unwanted else bodies.read(reply, self._max_bytes + 1)
            self._deadline.remaining()  # A body that the deadline cut off can look complete.
        except (httpx.TransportError, OSError, zlib.error) as error:
            # The cause is dropped because its text can quote a header.
            raise self._failure(self._explain(error, _name(url))) from None
        response = Response(
            status=reply.status_code,
            url=str(url.copy_with(userinfo=b"")),
            media_type=reply.headers.get("content-type", "").partition(";")[0].partition(",")[0].strip().lower(),
            charset=reply.encoding if reply.encoding == reply.charset_encoding else None,
            body=content[: self._max_bytes],
            truncated=len(content) > self._max_bytes,
            headers=reply.headers,
        )
        return response, location

    def _checked_addresses(self, url: httpx.URL) -> list[str]:
        host, port = url.raw_host.decode(), url.port or dialing.PORTS[url.scheme]
        try:
            return dialing.checked_addresses(host, port, self._internal_hosts, self._deadline.remaining())
        except dialing.NotPublic as refusal:
            raise AddressRefused(refusal.explain(_name(url)), self._sent) from None

    def _send(
        self, transport: httpx.HTTPTransport, checked: list[str], method: str, url: httpx.URL, body: bytes | None
    ) -> httpx.Response:
        headers = {"content-type": "application/json"} if body is not None else {}
        headers |= self._headers | self._secret_headers
        headers |= {"host": url.netloc.decode(), "accept-encoding": "gzip", "connection": "close"}

        def attempt(address: str, connect_seconds: float) -> httpx.Response:
            extensions = {
                "sni_hostname": url.raw_host.decode().removesuffix("."),
                "timeout": httpx.Timeout(self._deadline.remaining(), connect=connect_seconds).as_dict(),
                "trace": self._trace,
            }
            pinned = url.copy_with(host=address, userinfo=b"")
            encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
            return transport.handle_request(
                httpx.Request(method, pinned, headers=encoded, content=body, extensions=extensions)
            )

        for address in checked[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):  # Both come before the first byte is sent.
                return attempt(address, min(dialing.CONNECT_SECONDS, self._deadline.remaining() / 2))
        return attempt(checked[-1], self._deadline.remaining())

    def _trace(self, event: str, info: Mapping[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            self._deadline.watch(info["return_value"].get_extra_info("socket"))
        elif event == "http11.send_request_headers.started":
            self._sent = True

    def _explain(self, error: Exception, name: str) -> str:
        if self._deadline.has_passed() or isinstance(error, httpx.TimeoutException | TimeoutError):
            return gettext("The request to %(name)s timed out after %(seconds)s seconds.") % {
                "name": name,
                "seconds": f"{self._deadline.seconds:g}",
            }
        if isinstance(error, zlib.error):
            return gettext("The reply from %(name)s is compressed in a way that could not be read.") % {"name": name}
        if isinstance(error, httpx.ConnectError | socket.gaierror):
            return dialing.why_not_connected(error, name)
        return gettext("The connection to %(name)s ended without a complete HTTP reply.") % {"name": name}

    def _failure(self, message: str) -> RequestFailed:
        return RequestFailed(message, self._sent)


def _parse(text: str, base: httpx.URL | None = None) -> httpx.URL | None:
    try:
        url = base.join(text) if base else httpx.URL(text.strip())
        port_is_valid = url.port is None or 0 < url.port < 65536
        # Reading `host` decodes punycode, which fails for a malformed name.
        if url.scheme in dialing.PORTS and port_is_valid and url.host and _HOST.fullmatch(url.raw_host):
            return url.copy_with(fragment=None)
    except (httpx.InvalidURL, ValueError):
        pass
    return None


def _name(url: httpx.URL) -> str:
    return url.netloc.decode().lower()


def _origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{_name(url)}"


def _checked(headers: Mapping[str, str], url: httpx.URL) -> dict[str, str]:
    checked = {name.lower(): value.strip() for name, value in headers.items() if name.lower() not in _OUR_HEADERS}
    if not all(_TOKEN.fullmatch(name) and _HEADER_VALUE.fullmatch(value) for name, value in checked.items()):
        raise RequestFailed(
            gettext("A header for %(host)s holds a character that HTTP does not allow.") % {"host": _name(url)}
        )
    return checked


def _basic_auth(url: httpx.URL) -> dict[str, str]:
    if not url.userinfo:
        return {}
    return {"authorization": "Basic " + base64.b64encode(f"{url.username}:{url.password}".encode()).decode()}


def _json_body(value: Any, url: httpx.URL) -> bytes:
    try:
        return dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except (TypeError, ValueError, RecursionError):
        raise RequestFailed(
            gettext("The body for %(host)s cannot be written as JSON.") % {"host": _name(url)}
        ) from None
