"""Each size in docs/reference/limits.md: real use passes, and far too much is refused in words, under a memory cap."""

import io
import json
import socket
import uuid
import zipfile
from itertools import repeat

import pytest
from aiohttp import web
from websockets.exceptions import ConnectionClosed

from tests.support.people import cookie, frames_until, states
from tests.support.processes import eventually
from tests.support.servers import call_delta, delta

MIB = 2**20


def refusal(reply):
    assert 400 <= reply.status_code < 500, reply.text
    return reply.json()["detail"]


def announce(ada, path, size, *headers):
    """The answer to a request whose body is never sent."""
    with socket.create_connection(("127.0.0.1", ada.hub.ports[0]), timeout=30) as client:
        lines = [f"POST {path} HTTP/1.1", "Host: localhost", "Connection: close", f"Content-Length: {size}", *headers]
        client.sendall("\r\n".join([*lines, "", ""]).encode())
        return client.makefile().read()


def test_a_message(ada):
    assert ada.chat().post("字" * 200_000).status_code == 202
    assert "200,000 characters. This one has 2,000,000" in refusal(ada.chat().post("x" * 2_000_000))


def test_a_frame(ada):
    with ada.socket(uuid.uuid4()) as page:
        page.send(json.dumps({"action": "send", "id": uuid.uuid4().hex, "text": "x" * 200_001}))
        assert "200,000 characters" in frames_until(page, '"reply"')[-1]["error"]
        with pytest.raises(ConnectionClosed):  # noqa: PT012
            page.send("x" * 3 * MIB)
            frames_until(page, '"reply"')


def test_a_body_is_refused_before_it_is_sent(ada):
    session = cookie(ada.pages, "session")
    signed_in = f"Cookie: {session.name}={session.value}"
    assert "8 MiB at most" in announce(ada, "/api/v1/skills", 2**40)
    assert "8 MiB at most" in announce(ada, "/import/upload", 9 * MIB)
    assert "256 MiB at most" in announce(ada, "/import/upload", 257 * MIB, signed_in)
    assert "4096 MiB at most" in announce(ada, "/health/upload", 2**40, signed_in)


def test_a_body_of_unknown_size_is_refused_at_the_limit(ada):
    assert "8 MiB at most" in refusal(ada.http.post(f"{ada.hub.url}/api/v1/skills", content=repeat(b" " * MIB, 20)))


def test_a_file(ada):
    def upload(size):
        token = {"X-CSRFToken": cookie(ada.pages, "csrf").value}
        return ada.pages.post("/files/upload", files={"file": ("a.bin", bytes(size))}, headers=token)

    assert upload(50 * MIB).status_code == 201
    assert "50" in (reply := upload(200 * MIB)).text
    assert reply.status_code == 422


def test_a_skill(ada):
    ada.add_skill("# Long\nIs long.\n\n" + "Some words.\n" * 80_000)
    assert "1 MiB" in refusal(ada.api("POST", "skills", {"text": "# Longer\n" + "Some words.\n" * 600_000}))
    tools = " ".join(f"tool{number}" for number in range(5000))
    assert "500" in refusal(ada.api("POST", "skills", {"text": f"---\nname: a\nallowed-tools: {tools}\n---\nb"}))


def test_nesting(ada):
    aliases = "\n".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(20))
    for fields, cause in ((f"a: {'[' * 100_000}{']' * 100_000}", "nest"), (f"a0: &a0 x\n{aliases}", "")):
        assert cause in refusal(ada.api("POST", "skills", {"text": f"---\nname: a\n{fields}\n---\nb"}))
    deep = b'{"text":' + b"[" * 3 * MIB + b"]" * 3 * MIB + b"}"
    assert "32" in refusal(ada.http.post(f"{ada.hub.url}/api/v1/skills", content=deep))


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, mebibytes in files.items():
            with archive.open(path, "w") as file:
                file.write(b"# Bees\nKeeps bees.\n")
                file.writelines(repeat(bytes(MIB), mebibytes))
    return buffer.getvalue()


ARCHIVES = {
    "1 GiB": {"a/SKILL.md": 0, "a/zeros.bin": 1100},
    "50 MiB": {"a/SKILL.md": 0, "a/zeros.bin": 60},
    "1,000": {"a/SKILL.md": 0} | {f"a/{number}.md": 0 for number in range(1100)},
}


@pytest.mark.parametrize("cause", ARCHIVES)
def test_an_archive(ada, service, cause):
    service.replies["/skills.zip"] = {"body": zipped(ARCHIVES[cause])}
    job = ada.ok("POST", "skills/imports", {"address": f"{service.origin}/skills.zip"})["id"]
    ended = eventually(lambda: (now := ada.ok("GET", f"skills/imports/{job}"))["state"] != "reading" and now)
    assert ended["state"] == "failed"
    assert cause in ended["problem"]


def test_a_tools_result(ada, model, service):
    async def endless(request):
        await (response := web.StreamResponse(headers={"Content-Type": "text/plain"})).prepare(request)
        while True:
            await response.write(b"event " * 100_000)

    for reply, cause in (({"text": "event " * 1_000_000}, "has 6,000,"), (endless, "has 10,485,")):
        service.replies["/list"] = reply
        model.will_call("list-events")
        result = ada.chat().send("/diary list")["calls"][0]["result"]
        assert (cause in result, len(result) < 20_500) == (True, True), result[-300:]


def test_an_answer_without_end(ada, model):
    model.will_stream(*["word " * 20_000] * 100)
    assert "too long" in ada.chat().send("Go on")["error"]


def test_steps_and_calls(ada, model, service):
    model.will_stream(*(call_delta(at, "list-events", {"n": at}) for at in range(100)), delta("tool_calls"))
    assert states(ada.chat().send("/diary list")).count("refused") == 80

    for step in range(40):
        model.will_call("list-events", n=step)
    assert states(ada.chat().send("/diary list")).count("done") == 15
