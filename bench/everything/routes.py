"""Times requests, as round trips on loopback."""

import json
from contextlib import closing
from dataclasses import replace
from http import HTTPStatus
from http.client import HTTPConnection, HTTPResponse
from typing import Any
from urllib.parse import urlencode

from django.conf import settings

from bench.everything.asks import Ask
from bench.everything.figures import Figure, middle
from bench.everything.server import TAKE_BACK, measuring

REPEATS, ENOUGH_MS, CSRF = 3, 700, "a" * 32


def credentials(person: Any) -> dict[str, str]:
    session = person.client.cookies[settings.SESSION_COOKIE_NAME].value
    cookie = f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={CSRF}"
    return {"Cookie": cookie, "X-CSRFToken": CSRF, "Authorization": person.client.defaults["HTTP_AUTHORIZATION"]}


class Asker:
    def __init__(self, port: int, headers: dict[str, dict[str, str]]) -> None:
        self.port, self.headers = port, headers

    def time(self, ask: Ask) -> Figure:
        """The median, after one request that loads templates and modules. What takes long is asked only twice."""
        figures: list[Figure] = []
        undoes = self._delete_first(ask)
        while len(figures) < 2 or (len(figures) <= REPEATS and figures[-1].ms < ENOUGH_MS):
            with measuring(figures):
                reply = self.send(ask, take_back=ask.verb != "GET")
            if figures[0].ms > 5 * ENOUGH_MS and ask.verb != "GET":
                break
        if undoes:
            self.send(ask)
        refusal = str(reply.status) if reply.status >= HTTPStatus.BAD_REQUEST else ""
        is_download = "attachment" in reply.getheader("Content-Disposition", "")
        return replace(middle(figures[1:] or figures), refusal=refusal, is_download=is_download)

    def _delete_first(self, ask: Ask) -> bool:
        if not ask.address.endswith("/restore") or "/versions/" in ask.address or "/people/" in ask.address:
            return False
        base = ask.address.removeprefix("/api/v1").removesuffix("restore")
        return any(
            self.send(replace(ask, address=base + verb)).status < 400 for verb in ("delete", "remove", "discard")
        )

    def send(self, ask: Ask, *, take_back: bool = False) -> HTTPResponse:
        is_json = ask.address.startswith(("/api/", "/feed/"))
        body = None if ask.verb == "GET" else json.dumps(ask.body) if is_json else urlencode(ask.body, doseq=True)
        kind = "application/json" if is_json else "application/x-www-form-urlencoded"
        headers = self.headers[ask.who] | {"Content-Type": kind, "Accept-Encoding": "gzip"}
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(ask.verb, ask.address, body, headers | ({TAKE_BACK: "1"} if take_back else {}))
            (reply := connection.getresponse()).read()
        return reply
