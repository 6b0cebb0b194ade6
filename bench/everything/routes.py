"""Times requests, as round trips on loopback."""

import gzip
import json
import re
from contextlib import closing
from dataclasses import replace
from http import HTTPStatus
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from bench.everything.asks import JSON_ROUTES, Ask
from bench.everything.figures import Figure, middle
from bench.everything.inputs import KEPT, SHOWN_FIRST
from bench.everything.server import TAKE_BACK, measuring

REPEATS, ENOUGH_MS, CSRF = 3, 2500, "a" * 32
STRANGER = {"Cookie": f"{settings.CSRF_COOKIE_NAME}={CSRF}", "X-CSRFToken": CSRF}
_ALERT = re.compile(rb'role="alert"[^>]*>(?!</)')  # An empty one is only a place for errors.


def credentials(person: Any) -> dict[str, str]:
    session = person.client.cookies[settings.SESSION_COOKIE_NAME].value
    cookie = f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={CSRF}"
    return {"Cookie": cookie, "X-CSRFToken": CSRF, "Authorization": person.client.defaults["HTTP_AUTHORIZATION"]}


class Asker:
    def __init__(self, port: int, headers: dict[str, dict[str, str]]) -> None:
        self._port, self._headers = port, headers

    def time(self, ask: Ask) -> Figure:
        """The median, after one request that loads templates and modules. What takes long is asked less often."""
        figures: list[Figure] = []
        if ask.label in SHOWN_FIRST:
            ask = replace(ask, body=ask.body | {"seen": self._seen(ask)})
        was_deleted = self._delete_first(ask)
        while len(figures) <= REPEATS and sum(each.ms for each in figures) < ENOUGH_MS:
            with measuring(figures):
                reply, content = self._send(ask, take_back=ask.verb != "GET" and ask.label not in KEPT)
        if was_deleted:
            self._send(ask)
        is_download = "attachment" in reply.getheader("Content-Disposition", "")
        return replace(middle(figures[1:] or figures), refusal=_refusal(ask, reply, content), is_download=is_download)

    def _seen(self, ask: Ask) -> str:
        page = gzip.decompress(self._send(replace(ask, verb="GET"))[1]).decode()
        return "".join(re.findall(r'name="seen" value="(\w+)"', page))

    def _delete_first(self, ask: Ask) -> bool:
        """So that there is something to restore."""
        if not ask.address.endswith("/restore") or re.search("/(versions|people)/", ask.address):
            return False
        base = ask.address.removeprefix("/api/v1").removesuffix("restore")
        replies = (self._send(replace(ask, address=base + verb))[0] for verb in ("delete", "remove", "discard"))
        return any(reply.status < HTTPStatus.BAD_REQUEST for reply in replies)

    def _send(self, ask: Ask, *, take_back: bool = False) -> tuple[HTTPResponse, bytes]:
        kind, body = _encoded(ask)
        headers = self._headers[ask.who] | {"Content-Type": kind, "Accept": "*/*", "Accept-Encoding": "gzip"}
        with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request(ask.verb, ask.address, body, headers | ({TAKE_BACK: "1"} if take_back else {}))
            return (reply := connection.getresponse()), reply.read()


def _encoded(ask: Ask) -> tuple[str, bytes | None]:
    if ask.verb == "GET" or ask.address.startswith(JSON_ROUTES):
        return "application/json", None if ask.verb == "GET" else json.dumps(ask.body).encode()
    if files := {name: SimpleUploadedFile(*value) for name, value in ask.body.items() if isinstance(value, tuple)}:
        return MULTIPART_CONTENT, encode_multipart(BOUNDARY, files)
    return "application/x-www-form-urlencoded", urlencode(ask.body).encode()


def _refusal(ask: Ask, reply: HTTPResponse, content: bytes) -> str:
    if reply.status >= HTTPStatus.BAD_REQUEST:
        return str(reply.status)
    if ask.verb == "POST" and reply.getheader("Content-Encoding") == "gzip":
        return "form error" * (bool(_ALERT.search(gzip.decompress(content))))
    return ""
