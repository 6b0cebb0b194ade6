import asyncio
import socket
import traceback
from contextlib import aclosing
from dataclasses import replace

import pytest
from aiohttp import web

from skillhub.providers import Client, ContextExceeded, Endpoint, ProviderError, ToolSpec
from tests.providers.wire import (
    DONE,
    HELLO,
    HI,
    Handler,
    answer,
    call,
    delta,
    events,
    hang,
    hang_up,
    in_loop,
    serving,
    stream,
)

AT_ONCE = {"retry-after-ms": "0"}
SO = events(delta(content="So"))


@in_loop
async def test_a_reply_is_streamed_with_the_key_and_no_cookie(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("skillhub.providers.client.DRAIN_SECONDS", 20)
    async with serving(answer(SO + DONE, headers={"Set-Cookie": "who=ada"}), HI) as served:
        assert (await served.complete(key=" sk-1\n")).text == "So"
        await served.complete()
    first, second = served.requests
    assert served.shown == ["So", "Hi"]
    assert first.path == "/v1/chat/completions"
    assert (first.headers["Authorization"], first.headers["Accept-Encoding"]) == ("Bearer sk-1", "identity")
    assert not {"Cookie", "Authorization"} & set(second.headers)
    assert first.protocol is second.protocol  # One connection served both.


@in_loop
async def test_a_renamed_tool_comes_back_under_its_real_name() -> None:
    async with serving(stream(events(call("notes_find")) + DONE)) as served:
        reply = await served.complete(replace(HELLO, tools=[ToolSpec("notes.find", "", {})]))
    assert reply.calls[0].name == "notes.find"


@in_loop
async def test_text_arrives_before_the_end_and_cancelling_closes_the_connection() -> None:
    shown, closed = asyncio.Event(), asyncio.Event()

    async def until_closed(request: web.BaseRequest) -> None:
        try:
            await hang(request)
        finally:
            closed.set()

    async with serving(stream(SO, until_closed)) as served:
        turn = asyncio.create_task(served.client.complete(served.endpoint, HELLO, lambda _: shown.set()))
        await shown.wait()
        turn.cancel()
        await closed.wait()
        await asyncio.wait([turn])
        assert turn.cancelled()


@in_loop
async def test_more_than_a_hundred_streams_run_at_once() -> None:
    everyone = asyncio.Barrier(110)
    async with serving(stream(events(delta("stop")), lambda _: everyone.wait())) as served:
        await asyncio.gather(*(served.complete() for _ in range(everyone.parties)))


RETRIED = {
    "a rate limit": answer({}, 429, AT_ONCE),
    "a server error": answer({}, 503, AT_ONCE),
    "a stale connection": hang_up,
    "an error before the first token": stream(events(delta(role="assistant"), {"error": {"code": 502}})),
}


@pytest.mark.parametrize("failing", RETRIED.values(), ids=list(RETRIED))
@in_loop
async def test_a_passing_failure_is_retried_twice(failing: Handler, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("skillhub.providers.client.BACKOFF_SECONDS", 0)
    async with serving(failing, failing, HI, failing) as served:
        assert (await served.complete()).text == "Hi"
        with pytest.raises(ProviderError):
            await served.complete()
    assert len(served.requests) == 6


FINAL = {
    "a long wait": (answer({}, 429, {"Retry-After": "45"}), "in 45 seconds", []),
    "no quota": (answer({"error": {"code": "insufficient_quota"}}, 429), "out of quota", []),
    "no tools": (answer({"error": "tools param requires --jinja flag"}, 500), "cannot use tools", []),
    "a redirect": (answer(b"", 307, {"Location": "/elsewhere"}), "redirects", []),
    "a web page": (answer(b"<!doctype html>"), "ends in /v1", []),
    "plain text": (answer(b"Ollama is running"), "ends in /v1", []),
    "other JSON": (answer({"status": "ok"}), "ends in /v1", []),
    "LM Studio's wrong path": (answer({"error": "Unexpected endpoint or method."}), "ends in /v1", []),
    "a huge error": (answer(b"no " * 1_000_000, 400), "error 400", []),
    "an error after a token": (stream(SO + events({"error": {"code": 502, "message": "Busy"}})), "Busy", ["So"]),
    "a dropped connection": (stream(SO + events(call("find", '{"q":"hal')), hang_up), "cut its answer off", ["So"]),
}


@pytest.mark.parametrize(("failing", "words", "shown"), FINAL.values(), ids=list(FINAL))
@in_loop
async def test_other_failures_are_final_and_the_next_request_works(
    failing: Handler, words: str, shown: list[str]
) -> None:
    async with serving(failing, HI) as served:
        with pytest.raises(ProviderError, match=words):
            await served.complete()
        assert served.shown == shown
        assert (await served.complete()).text == "Hi"


@in_loop
async def test_a_refusal_of_stream_options_is_remembered() -> None:
    detail = [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]
    refusal = answer({"object": "error", "message": {"detail": detail}}, 422)
    async with serving(refusal, HI, HI, refusal) as served:
        await served.complete()
        await served.complete()
        with pytest.raises(ProviderError):
            await served.complete()
    assert ["stream_options" in body for body in served.bodies] == [True, False, False, False]


@in_loop
async def test_an_overflow_corrects_the_window() -> None:
    async with serving(answer({"error": {"type": "exceed_context_size_error", "n_ctx": 2048}}, 400)) as served:
        with pytest.raises(ContextExceeded):
            await served.complete()
        assert await served.client.window(served.endpoint) == 2048


def forever(piece: bytes) -> Handler:
    async def repeat(request: web.BaseRequest) -> None:
        while True:
            await request.writer.write(piece)
            await asyncio.sleep(0.005)

    return stream(piece, repeat)


@pytest.mark.parametrize(
    "stalled",
    [hang, stream(SO, hang), forever(b": ping\n\n"), forever(events(delta(content="")))],
    ids=["before the headers", "mid-answer", "only pings", "only empty chunks"],
)
@in_loop
async def test_a_stalled_server_times_out(stalled: Handler) -> None:
    async with serving(stalled, silence=0.05) as served:
        with pytest.raises(ProviderError, match="timed out"):
            await served.complete()


@pytest.mark.parametrize(
    ("ending", "silence"),
    [
        (stream(SO + DONE, hang), 60),
        (stream(SO + events(delta("stop")), hang), 4),
        (stream(SO + events(delta("stop")), hang_up), 60),
    ],
    ids=["held open after DONE", "silent after the finish", "dropped after the finish"],
)
@in_loop
async def test_a_complete_answer_survives_a_bad_ending(ending: Handler, silence: float) -> None:
    async with serving(ending, silence=silence) as served:
        assert (await served.complete()).text == "So"


@pytest.mark.parametrize("kind", [ValueError, TimeoutError])
@in_loop
async def test_the_callers_own_error_is_not_blamed_on_the_server(kind: type[Exception]) -> None:
    def fail(_: str) -> None:
        raise kind

    async with serving(HI) as served:
        with pytest.raises(kind):
            await served.client.complete(served.endpoint, HELLO, fail)


@in_loop
async def test_a_server_that_is_down_is_named_without_the_urls_secrets() -> None:
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unheard.getsockname()[1]}"
        endpoint = Endpoint(f"http://ada:hunter2@{host}/v1?key=hunter2", "tiny")
        async with aclosing(Client()) as client:
            with pytest.raises(ProviderError, match=f"at {host} could not be reached") as caught:
                await client.complete(endpoint, HELLO, print)
            assert await client.window(endpoint) is None
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


@in_loop
async def test_bad_settings_are_explained() -> None:
    async with serving(HI) as served:
        with pytest.raises(ProviderError, match="Paste it in again"):
            await served.complete(key="sk-\u200b1")
        with pytest.raises(ProviderError, match="whether it is https"):
            await served.client.list_models(served.url.replace("http", "https"))
        with pytest.raises(ProviderError, match="not valid"):
            await served.client.complete(Endpoint("nowhere", "tiny"), HELLO, print)
        assert await served.client.window(Endpoint("nowhere", "tiny")) is None
