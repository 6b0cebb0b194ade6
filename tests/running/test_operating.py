"""The command, the first administrator, and who may connect at all."""

import re
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.people import Person, cookie
from tests.support.processes import PASSWORD, eventually

embedded_only = pytest.mark.parametrize("mode", ["embedded"])


def one_line_error(result):
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1), result.stderr
    return result.stderr


def test_adduser_and_token_work_before_any_server_has_run(new_hub):
    hub = new_hub()
    assert hub.run("adduser", "Ada@Example.com").returncode == 0
    token = hub.run("token", "ADA@example.com").stdout
    assert re.fullmatch(r"skh_\w+\n", token)
    ada = Person(hub.start(), "ada@EXAMPLE.com", token.strip())
    assert {skill["enabled"] for skill in ada.ok("GET", "skills")["items"]} == {False}
    assert ada.pages.get("/models").status_code == 403


@embedded_only
def test_a_failing_command_says_why_in_one_line(new_hub, service):
    hub = new_hub()
    hub.run("adduser", "ada@example.com")
    failures = {
        "already a user": hub.run("adduser", "ADA@example.com"),
        "valid email": hub.run("adduser", "ada"),
        "too short": hub.run("adduser", "bo@example.com", SKILLHUB_PASSWORD="abc"),
        "no user": hub.run("token", "bo@example.com"),
        "needs REDIS_URL": hub.run("worker"),
        "Cannot listen": hub.run("serve", "--port", service.host.partition(":")[2]),
        "SKILLHUB_URL": hub.run("serve", SKILLHUB_URL="hub.example.com"),
        "host:port": hub.run("serve", SKILLHUB_INTERNAL_HOSTS="http://wiki"),
        "DATABASE_URL": hub.run("serve", DATABASE_URL="mysql://x"),
        "another secret key": hub.run("token", "ada@example.com", SKILLHUB_SECRET_KEY="wrong"),
    }
    assert [cause for cause, result in failures.items() if cause not in one_line_error(result)] == []


def test_only_the_printed_code_makes_an_administrator_and_only_one(new_hub):
    hub = new_hub().start()
    code = eventually(lambda: re.search(r"\?code=(\w+)", hub.log))[1]

    def claim(number, code):
        with httpx.Client(base_url=hub.urls[number % len(hub.urls)], verify=False, timeout=30) as browser:
            page = browser.get("/sign-in", follow_redirects=True).text
            assert code not in page
            fields = {"email": f"u{number}@example.com", "password": PASSWORD, "code": code}
            reply = browser.post("/setup", data=fields, headers={"X-CSRFToken": cookie(browser, "csrf").value})
            return reply.is_redirect

    assert not claim(0, "guessed-é")
    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(claim, range(6), [code] * 6)) == [False] * 5 + [True]


@embedded_only
def test_a_socket_needs_a_sign_in_its_own_origin_and_its_own_chat(ada, clerk):
    chat = ada.chat()
    refused = [
        lambda: ada.socket(chat.id, additional_headers={}),
        lambda: ada.socket(chat.id, origin=None),
        lambda: ada.socket(chat.id, origin="http://127.0.0.1:3000"),
        lambda: ada.socket("no/such/route"),
        lambda: clerk.add().socket(chat.id),
    ]
    for attempt in refused:
        with pytest.raises(InvalidStatus, match="403"), attempt():
            pass


def test_signing_out_closes_the_socket(ada):
    with ada.socket(uuid.uuid4()) as socket:
        ada.submit("/sign-out")
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.recv(timeout=30)


@embedded_only
def test_an_unknown_host_and_a_huge_body_are_refused(ada):
    assert "SKILLHUB_URL" in ada.pages.get("/", headers={"Host": "rebound.example"}).text
    assert ada.pages.get("/", headers={"Host": "localhost:1"}).status_code == 200
    assert ada.api("POST", "skills", {"text": "x" * 2**23}).status_code == 413


@embedded_only
def test_forms_and_the_socket_work_behind_an_https_proxy(new_hub):
    hub = new_hub({"SKILLHUB_URL": "https://Hub.example/"})
    hub.run("adduser", "ada@example.com")
    hub.start()
    proxied = {"Host": "hub.example", "Origin": "https://hub.example"}
    csrf = cookie(httpx.get(f"{hub.url}/sign-in", headers=proxied, timeout=30), "csrf")
    fields = {"username": "ada@example.com", "password": PASSWORD, "csrfmiddlewaretoken": csrf.value}
    reply = httpx.post(
        f"{hub.url}/sign-in", data=fields, headers=proxied | {"Cookie": f"{csrf.name}={csrf.value}"}, timeout=30
    )
    assert all("Secure" in header for header in reply.headers.get_list("Set-Cookie"))
    ada = Person(hub, "", "")
    ada.pages = reply
    with ada.socket(uuid.uuid4(), origin="https://hub.example") as socket:
        socket.send("{}")
        assert "reply" in socket.recv(timeout=30)
