"""Every request here is aimed at a loopback server that the test started."""

import gzip
import socket
import ssl
import threading
import traceback
import tracemalloc
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from skillhub.core import dialing, guarded
from skillhub.core.guarded import AddressRefused, RequestFailed, Response

LOOPBACK = "127.0.0.1"


@dataclass
class Seen:
    method: str
    path: str
    headers: dict[str, str]
    body: bytes


class Handler(BaseHTTPRequestHandler):
    server: "Site"

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.seen.append(Seen(self.command, self.path, headers, body))
        with suppress(OSError):
            self.wfile.write(self.server.replies.get(self.path.partition("?")[0], reply(b"ok")))
            while self.server.drips and not self.server.stopped.wait(0.02):
                self.wfile.write(b"a")

    do_GET = do_HEAD = do_POST = do_DELETE = answer  # noqa: N815


class Site(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), Handler)
        self.replies: dict[str, bytes] = {}
        self.seen: list[Seen] = []
        self.drips = False
        self.stopped = threading.Event()
        self.host = f"{LOOPBACK}:{self.server_port}"
        self.url = f"http://{self.host}"

    def server_bind(self) -> None:  # The stock one looks up the host's name.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def fetch(self, method: str = "GET", path: str = "/", **options: Any) -> Response:
        options.setdefault("internal_hosts", [LOOPBACK])
        return guarded.request(method, self.url + path, **options)


def reply(body: bytes = b"", status: int = 200, **headers: str) -> bytes:
    lines = [f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items()]
    return f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\n{''.join(lines)}\r\n".encode() + body


def serve() -> Iterator[Site]:
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=[0.005], daemon=True).start()
        yield site
        site.stopped.set()
        site.shutdown()


@pytest.fixture
def site() -> Iterator[Site]:
    yield from serve()


@pytest.fixture
def other() -> Iterator[Site]:
    yield from serve()


@pytest.fixture
def names(monkeypatch: pytest.MonkeyPatch) -> dict[str, Callable[[], list[str]]]:
    """Stands in for DNS."""
    known: dict[str, Callable[[], list[str]]] = {LOOPBACK: lambda: [LOOPBACK]}

    def getaddrinfo(host: str, port: int, *args: object, **options: object) -> list[Any]:
        if host not in known:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port)) for address in known[host]()]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known


ORIGINS = {
    "HTTPS://Bo:pw@Site.Example:443/a?b#c": "https://site.example",
    "http://site.example:443": "http://site.example:443",
    "http://[FD00::1]:81/": "http://[fd00::1]:81",
    "http://büro.example": "http://xn--bro-hoa.example",
    "http://a.example@b.example": "http://b.example",
    "http://a.example#@b.example": "http://a.example",
    **dict.fromkeys(["", "site.example", "ftp://site.example", "http://", "http://a:99999", "http://a:0"], ""),
    **dict.fromkeys(["http://a b/", "http://[::1", "http://a\nb/", "http://{host}/", "http://a/\ud800"], ""),
}


@pytest.mark.parametrize(("url", "expected"), ORIGINS.items(), ids=list(map(ascii, ORIGINS)))
def test_origin(url: str, expected: str) -> None:
    assert guarded.origin(url) == expected


def test_a_request_and_its_reply(site: Site) -> None:
    site.replies["/a"] = reply(b"made", 201, content_type='Text/HTML; charset="Shift_JIS"')
    response = site.fetch("post", "/a?b=%2F#c", json={"é": 1}, headers={"X-A": "1", "Host": "b.example"})
    assert response == Response(201, f"{site.url}/a?b=%2F", "text/html", "shift_jis", b"made", False)
    [seen] = site.seen
    assert (seen.method, seen.path, seen.body) == ("POST", "/a?b=%2F", '{"é":1}'.encode())
    assert seen.headers.items() >= {"host": site.host, "x-a": "1", "content-type": "application/json"}.items()


def test_a_charset_that_is_not_one_is_left_out(site: Site) -> None:
    site.replies["/"] = reply(content_type="text/plain; charset=none")
    assert site.fetch().charset is None


def test_credentials_in_the_url_are_sent_but_not_returned(site: Site) -> None:
    response = guarded.request("GET", f"http://bo:pw@{site.host}/", internal_hosts=[site.host])
    assert site.seen[0].headers["authorization"] == "Basic Ym86cHc="
    assert response.url == f"{site.url}/"


def test_an_unlisted_address_is_refused(site: Site) -> None:
    with pytest.raises(AddressRefused, match="SKILLHUB_INTERNAL_HOSTS") as failure:
        site.fetch(internal_hosts=[])
    assert not failure.value.maybe_sent
    assert site.seen == []


def test_a_redirect_is_checked_again(site: Site, other: Site) -> None:
    site.replies["/"] = reply(status=302, location=other.url)
    with pytest.raises(AddressRefused) as failure:
        site.fetch(internal_hosts=[site.host])
    assert failure.value.maybe_sent
    assert other.seen == []


def test_a_name_is_resolved_once_and_kept_as_the_host(site: Site, names: dict[str, Any]) -> None:
    names["wiki.test"] = [[LOOPBACK]].pop
    guarded.request("GET", f"http://wiki.test:{site.server_port}", internal_hosts=["wiki.test"])
    assert site.seen[0].headers["host"] == f"wiki.test:{site.server_port}"


def test_the_next_address_is_tried(site: Site, names: dict[str, Any]) -> None:
    names["wiki.test"] = lambda: ["127.0.0.2", LOOPBACK]  # The stand-in knows no 127.0.0.2, so nothing connects to it.
    guarded.request("POST", f"http://wiki.test:{site.server_port}", internal_hosts=["wiki.test"])
    assert len(site.seen) == 1


def test_one_bad_address_refuses_the_name(site: Site, names: dict[str, Any], monkeypatch: pytest.MonkeyPatch) -> None:
    names["wiki.test"] = lambda: [LOOPBACK, "127.0.0.2"]
    monkeypatch.setattr("skillhub.core.addresses.is_public", lambda address: address == LOOPBACK)
    with pytest.raises(AddressRefused):
        guarded.request("GET", f"http://wiki.test:{site.server_port}", internal_hosts=[])
    assert site.seen == []


def test_proxy_variables_are_ignored(site: Site, other: Site, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, value in {"http_proxy": other.url, "all_proxy": other.url, "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    site.fetch()
    assert (len(site.seen), other.seen) == (1, [])


def test_secrets_stop_at_the_first_other_origin_and_cookies_are_not_kept(site: Site, other: Site) -> None:
    site.replies["/"] = reply(status=301, location="/moved", set_cookie="a=b")
    site.replies["/moved"] = reply(status=307, location=other.url)
    other.replies["/"] = reply(status=302, location=f"{site.url}/back")
    response = site.fetch(headers={"Authorization": "a", "X-Plain": "b"}, secret_headers={"X-Key": "c"})
    assert response.url == f"{site.url}/back"
    watched = {"authorization", "x-key", "x-plain", "cookie"}
    sent = [watched & seen.headers.keys() for seen in site.seen + other.seen]
    assert sent == [watched - {"cookie"}] * 2 + [{"x-plain"}] * 2


def test_redirects_are_limited(site: Site) -> None:
    site.replies["/"] = reply(status=302, location="/")
    with pytest.raises(RequestFailed, match="more than 5 times"):
        site.fetch()
    assert len(site.seen) == 6


AFTER_A_WRITE = {
    "301 is returned": (301, "/done", 301, ["POST"]),
    "302 is returned": (302, "/done", 302, ["POST"]),
    "303 is followed": (303, "/done", 200, ["POST", "GET"]),
    "307 is returned": (307, "/done", 307, ["POST"]),
    "308 is returned": (308, "/done", 308, ["POST"]),
    "another origin is not visited": (303, "{other}", 303, ["POST"]),
    "nor at a later hop": (303, "/away", 303, ["POST", "GET"]),
    "a follow-up that breaks": (303, "/broken", 303, ["POST", "GET"]),
    "a follow-up that is not found": (303, "/missing", 303, ["POST", "GET"]),
    "a location that is no URL": (303, "http://[", 303, ["POST"]),
}


@pytest.mark.parametrize(("status", "to", "result", "methods"), AFTER_A_WRITE.values(), ids=list(AFTER_A_WRITE))
def test_a_write_is_sent_once(site: Site, other: Site, status: int, to: str, result: int, methods: list[str]) -> None:
    site.replies["/"] = reply(status=status, location=to.format(other=other.url))
    site.replies |= {"/broken": b"", "/missing": reply(status=404), "/away": reply(status=302, location=other.url)}
    assert site.fetch("POST", json={}).status == result
    assert [seen.method for seen in site.seen] == methods
    assert not any(seen.body for seen in site.seen[1:])
    assert other.seen == []


FAILURES = {
    "a hang-up": (b"", "without a complete"),
    "not HTTP": (b"hunter2\r\n\r\n", "without a complete"),
    "a short body": (reply(b"abcdef")[:-2], "without a complete"),
    "damaged gzip": (reply(b"abcdef", content_encoding="gzip"), "compressed"),
    "unfinished gzip": (reply(gzip.compress(b"abcdef")[:-9], content_encoding="gzip"), "compressed"),
    "a coding that we did not ask for": (reply(b"abc", content_encoding="br"), "compressed"),
    "a redirect to another scheme": (reply(status=302, location="gopher:hunter2"), "not a valid http"),
}


@pytest.mark.parametrize(("answer", "cause"), FAILURES.values(), ids=list(FAILURES))
def test_a_failure_names_host_and_cause_but_no_secret(site: Site, answer: bytes, cause: str) -> None:
    key = "hunter2"
    site.replies[f"/{key}"] = answer
    with pytest.raises(RequestFailed, match=cause) as failure:
        site.fetch(path=f"/{key}?key={key}", secret_headers={"X-Key": key})
    assert failure.value.maybe_sent
    assert site.host in str(failure.value)
    assert key not in "".join(traceback.format_exception(failure.value))


UNSENDABLE: dict[str, dict[str, Any]] = {
    "a line break in a header": {"secret_headers": {"X-Key": "hunter2\r\nX-B: c"}},
    "a bad header name": {"headers": {"X Key": "a"}},
    "a body that is not JSON": {"json": float("nan")},
    "a bad method": {"method": "GET /"},
    "a bad URL": {"path": "/hunter2\n/a"},
    "no time": {"seconds": 0},
}


@pytest.mark.parametrize("options", UNSENDABLE.values(), ids=list(UNSENDABLE))
def test_a_request_that_cannot_be_made_was_not_sent(site: Site, options: dict[str, Any]) -> None:
    with pytest.raises(RequestFailed) as failure:
        site.fetch(**options)
    assert (failure.value.maybe_sent, site.seen) == (False, [])
    assert "hunter2" not in str(failure.value)


def test_a_refused_connection_was_not_sent() -> None:
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        with pytest.raises(RequestFailed, match="Could not connect") as failure:
            guarded.request("POST", f"http://{LOOPBACK}:{deaf.getsockname()[1]}", internal_hosts=[LOOPBACK])
    assert not failure.value.maybe_sent


@pytest.mark.parametrize(("host", "cause"), [("missing.test", "could not be found"), ("slow.test", "timed out")])
def test_a_failed_look_up_was_not_sent(site: Site, names: dict[str, Any], host: str, cause: str) -> None:
    names["slow.test"] = lambda: site.stopped.wait() and []
    with pytest.raises(RequestFailed, match=cause) as failure:
        guarded.request("POST", f"http://{host}", internal_hosts=[], seconds=0.3 if host == "slow.test" else 30)
    assert not failure.value.maybe_sent


DRIPS = {
    "headers": b"HTTP/1.1 200 OK\r\nX-Slow: ",
    "a body with a length": b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n",
    "a body without one": b"HTTP/1.1 200 OK\r\n\r\n",
}


@pytest.mark.parametrize("start", DRIPS.values(), ids=list(DRIPS))
def test_a_server_that_drips_meets_the_deadline(site: Site, start: bytes) -> None:
    site.replies["/"], site.drips = start, True
    with pytest.raises(RequestFailed, match="timed out"):
        site.fetch(seconds=0.15)


TEXT = b"0123456789" * 20_000
BODIES = {
    "plain": reply(TEXT),
    "gzip": reply(gzip.compress(TEXT), content_encoding="gzip"),
    "gzip in two members": reply(gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:]), content_encoding="gzip"),
    "deflate": reply(zlib.compress(TEXT), content_encoding="deflate"),
}


@pytest.mark.parametrize("answer", BODIES.values(), ids=list(BODIES))
@pytest.mark.parametrize("limit", [len(TEXT), len(TEXT) - 1])
def test_the_body_is_cut_at_the_limit(site: Site, answer: bytes, limit: int) -> None:
    site.replies["/"] = answer
    response = site.fetch(max_bytes=limit)
    assert (response.body, response.truncated) == (TEXT[:limit], limit < len(TEXT))


def test_a_bomb_is_not_inflated(site: Site) -> None:
    site.fetch()  # Imports would count as memory.
    site.replies["/"] = reply(gzip.compress(bytes(20_000_000)), content_encoding="gzip")
    tracemalloc.start()
    try:
        assert site.fetch(max_bytes=1000).truncated
        assert tracemalloc.get_traced_memory()[1] < 4_000_000
    finally:
        tracemalloc.stop()


@pytest.fixture
def secure(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, names: dict[str, Any]) -> Iterator[Site]:
    """A site whose certificate is for wiki.test, trusted through SSL_CERT_FILE."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=wiki.test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("wiki.test")]), critical=False)
    pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    names["wiki.test"] = names["other.test"] = lambda: [LOOPBACK]
    dialing.ssl_context.cache_clear()
    for site in serve():
        site.socket = context.wrap_socket(site.socket, server_side=True)
        site.url = f"https://wiki.test:{site.server_port}"
        yield site
    dialing.ssl_context.cache_clear()


def test_the_certificate_is_checked_against_the_name(secure: Site) -> None:
    assert secure.fetch(internal_hosts=["wiki.test"]).body == b"ok"
    with pytest.raises(RequestFailed, match="certificate") as failure:
        guarded.request("POST", secure.url.replace("wiki", "other"), internal_hosts=["other.test"])
    assert not failure.value.maybe_sent


def test_the_deadline_holds_over_tls(secure: Site) -> None:
    secure.replies["/"], secure.drips = DRIPS["a body without one"], True
    with pytest.raises(RequestFailed, match="timed out"):
        secure.fetch(internal_hosts=["wiki.test"], seconds=0.2)
