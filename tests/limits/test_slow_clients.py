"""A client that stalls, trickles or never reads loses its connection, and the turn goes on without it."""

import json
import socket
import uuid
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.support.people import cookie, frames_until, texts
from tests.support.processes import eventually

SETTINGS = {"SKILLHUB_CLIENT_TIMEOUT": "3", "SKILLHUB_USER_REQUESTS": "5", "SKILLHUB_PROCESS_TURNS": "2"}
POST = b"POST /api/v1/skills HTTP/1.1\r\nHost: localhost\r\n"
embedded = pytest.mark.parametrize("mode", ["embedded"])


@pytest.fixture
def dial(clerk):
    with ExitStack() as stack:

        def dial(sent=b""):
            client = stack.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.settimeout(30)
            client.connect(("127.0.0.1", clerk.hub.ports[0]))
            client.sendall(sent)
            return client

        yield dial


def is_held(hub, client):
    """Asks the server's process, since reading would make the client a good one."""
    return any(each.raddr == client.getsockname() for each in psutil.Process(hub.processes[0].pid).net_connections())


def upgrade(ada, path):
    session, host = cookie(ada.pages, "session"), ada.hub.url.removeprefix("http://")
    return (
        f"GET {path} HTTP/1.1\r\nHost: {host}\r\nOrigin: {ada.hub.url}\r\nCookie: {session.name}={session.value}\r\n"
        f"Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n"
    ).encode()


@embedded
def test_silence_and_half_a_request(dial):
    silent, head, body = dial(), dial(POST), dial(POST + b"Content-Length: 9\r\n\r\n{")
    assert silent.recv(1) == b""
    for client in (head, body):
        assert "408 Request Timeout" in client.makefile().read()


@embedded
def test_a_trickle(clerk, dial):
    clients = [dial(POST + b"X-Slow: "), dial(POST + b"Content-Length: 99999\r\n\r\n")]

    def all_dropped():
        for client in clients:
            with suppress(OSError):
                client.send(b"x")
        return not any(is_held(clerk.hub, client) for client in clients)

    eventually(all_dropped)


@embedded
def test_a_slow_model_and_a_quiet_page_are_not_slow_clients(ada, model, dial):
    chat, gate = ada.chat(), model.gate()
    with ada.socket(chat.id) as page:
        model.will_say(gate, "Late.")
        chat.start("Hello")
        assert dial().recv(1) == b""  # So the time has passed in which a slow client is dropped.
        gate.set()
        frames_until(page, "Late.")


@embedded
@pytest.mark.parametrize(
    ("start", "piece"),
    [
        (POST + b"X-Long: ", b"x"),
        (POST, b"X-Many: x\r\n"),
        (b"GET /", b"x"),
        (POST + b"Transfer-Encoding: chunked\r\n\r\n0\r\n", b"X-Trailer: x\r\n"),
    ],
    ids=["one header", "many headers", "the address", "trailers"],
)
def test_a_head_without_end(dial, start, piece):
    client = dial((start + piece * 2**17)[: 2**16 + len(start) * (b"chunked" in start)])
    with suppress(OSError):
        client.sendall(piece * 2**16 * (b"chunked" in start))
    assert b"431" in client.recv(100)


@embedded
def test_requests_that_are_piled_up_unread(clerk, dial):
    assert b"400 Bad Request" in dial(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000).recv(100)
    assert clerk.hub.healthy(clerk.hub.url)


@embedded
def test_a_users_open_requests_take_none_of_anothers(clerk, dial):
    ada, bo = clerk.add(), clerk.add()
    slow = POST + f"Authorization: Bearer {ada.token}\r\nContent-Length: 99999\r\n\r\n".encode()

    def is_full():
        for _ in range(5):
            dial(slow)
        return "5 requests under way" in ada.api("GET", "models").text

    eventually(is_full)
    assert bo.api("GET", "models").status_code == 200
    eventually(lambda: ada.api("GET", "models").status_code == 200)


@embedded
def test_a_download_that_is_never_read(ada, dial):
    session, token = cookie(ada.pages, "session"), {"X-CSRFToken": cookie(ada.pages, "csrf").value}
    ada.pages.post("/files/upload", files={"file": ("a.bin", bytes(20 * 2**20))}, headers=token)
    path = next(part for part in ada.pages.get("/files").text.split('"') if part.endswith("/download"))
    client = dial(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {session.name}={session.value}\r\n\r\n".encode())
    assert b"200 OK" in client.recv(100)
    eventually(lambda: not is_held(ada.hub, client))


def test_a_page_that_never_reads_is_dropped_and_the_answers_are_kept(ada, model, dial):
    chat, answer = ada.chat(), "<>&" * 100_000
    client = dial(upgrade(ada, f"/chats/{chat.id}/socket"))
    assert b"101" in client.recv(100)
    for _ in range(4):  # More than the kernel's buffers take.
        model.will_say(answer[:150_000], 0.1, answer[150_000:])
        state = chat.send("Go on")
    eventually(lambda: not is_held(ada.hub, client), seconds=15)  # Uvicorn's first ping comes after 20.
    assert texts(state)[1::2] == [answer] * 4


@embedded
@pytest.mark.parametrize(
    ("start", "frame"),
    [(b"", b"\x89\xfd\0\0\0\0" + bytes(125)), (b"\x01\x80\0\0\0\0", b"\0\x80\0\0\0\0")],
    ids=["pings", "empty fragments"],
)
def test_frames_that_never_reach_the_application(ada, dial, start, frame):
    client = dial(upgrade(ada, "/notifications/socket"))
    assert b"101" in client.recv(100)
    with suppress(OSError):
        client.sendall(start + frame * 60_000)
    eventually(lambda: not is_held(ada.hub, client), seconds=15)


def test_past_a_process_s_capacity_turns_wait_and_are_all_answered(ada, model):
    room, gate = 2 * len(ada.hub.urls), model.gate()
    chats = [ada.chat() for _ in range(room + 2)]
    for chat in chats:
        model.will_say(gate, "Done.")
        chat.start("Hello")
    eventually(lambda: len(model.requests) >= room)
    with ada.socket(chats[-1].id) as page:
        page.send(json.dumps({"action": "configure", "id": uuid.uuid4().hex}))
        frames_until(page, '"reply"')
    assert len(model.requests) == room
    gate.set()
    assert [texts(chat.settled())[-1] for chat in chats] == ["Done."] * len(chats)
