import asyncio
import gzip
import itertools
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp_types import (
    AudioContent,
    BlobResourceContents,
    CallToolResult,
    EmbeddedResource,
    ImageContent,
    ResourceLink,
    TextContent,
    TextResourceContents,
)
from starlette.responses import JSONResponse, Response, StreamingResponse

from skillhub.connectors.needs import NeedsConnection
from skillhub.tools.base import OutcomeUnknown, ToolError
from skillhub.tools.mcp.remote import waiting
from skillhub.tools.mcp.remote.results import as_text
from tests.support.processes import eventually

HANDSHAKE = ["initialize", "notifications/initialized"]
KINDS = {
    "current, JSON": ({}, []),
    "current, events": ({"json_replies": False, "stateless": False}, []),
    "old, stateless, JSON": ({"old": True}, HANDSHAKE),
    "old, stateless, events": ({"old": True, "json_replies": False}, HANDSHAKE),
    "old, sessions, JSON": ({"old": True, "stateless": False}, HANDSHAKE),
    "old, sessions, events": ({"old": True, "stateless": False, "json_replies": False}, HANDSHAKE),
}
every_kind = pytest.mark.parametrize(("options", "opening"), KINDS.values(), ids=list(KINDS))


def rpc(seen, **reply):
    return {"jsonrpc": "2.0", "id": json.loads(seen.body)["id"], **reply}


def failure_of(ada, **arguments):
    with pytest.raises(ToolError) as failure:
        ada.call(**arguments)
    return failure.value


@every_kind
def test_a_call_runs_once_with_no_needless_request(ada, start, options, opening):
    tracker = start(**options)
    ada.add(tracker.url).accept()
    closing = ["DELETE /mcp"] if opening and options.get("stateless") is False else []
    eventually(lambda: tracker.requests.count("DELETE /mcp") == len(closing))
    tracker.seen.clear()
    assert ada.call(title="Ünïcode \u2028 line") == "Filed Ünïcode \u2028 line."
    assert tracker.created == ["Ünïcode \u2028 line"]
    eventually(lambda: tracker.requests == [*opening, "tools/list", "tools/call", *closing])


@every_kind
def test_a_call_takes_one_connection(ada, start, monkeypatch, options, opening):
    monkeypatch.setattr("skillhub.tools.mcp.remote.transport.DRAIN_SECONDS", 5)  # However busy this machine is.
    tracker = start(**options)
    ada.add(tracker.url).accept()
    tracker.seen.clear()
    ada.call(title="Any")
    assert len({each.port for each in tracker.seen if each.what != "DELETE /mcp"}) == 1


@every_kind
def test_a_hung_call_ends_at_the_deadline(ada, start, run_out, options, opening):
    async def time_out(*_):
        run_out(20)

    tracker = start(**options)
    ada.add(tracker.url).accept()
    tracker.faults["tools/call"] = time_out
    failure = failure_of(ada, name="tracker_issues_count", wait=60)
    assert (type(failure), str(failure)) == (OutcomeUnknown, "Tracker did not answer within 20 seconds.")


def test_a_server_that_hangs_before_the_call_never_gets_it(ada, tracker, run_out):
    async def slow(*_):
        run_out(20)

    tracker.faults["tools/list"] = slow
    assert type(failure_of(ada, title="Late")) is ToolError
    eventually(lambda: not waiting._running)
    assert "tools/call" not in tracker.requests


def test_calls_run_side_by_side(ada, tracker):
    all_ten = asyncio.Barrier(10)

    async def once_all_have_come(*_):
        await all_ten.wait()

    tracker.faults["tools/call"] = once_all_have_come
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(lambda _: ada.call("tracker_issues_count"), range(10))) == ["0"] * 10


async def cut_off():
    yield b'{"jsonrpc": '
    raise ConnectionResetError


LOST = {
    "cut off": (lambda: StreamingResponse(cut_off(), media_type="application/json"), "ended without a complete"),
    "an empty stream": (lambda: Response(media_type="text/event-stream"), "ended before its answer"),
    "a gateway's timeout": (lambda: Response(status_code=504), "HTTP 504"),
    "a web page": (lambda: Response("<p>Hello", media_type="text/html"), "not MCP"),
    "broken JSON": (lambda: Response("{", media_type="application/json"), "not MCP"),
    "far too much": (
        lambda: Response(gzip.compress(b" " * 10**8, 1), 200, {"content-encoding": "gzip"}, "application/json"),
        "more than 10 MB",
    ),
}


@pytest.mark.parametrize(("reply", "cause"), LOST.values(), ids=list(LOST))
def test_a_write_whose_reply_is_lost_is_unknown_and_not_repeated(ada, tracker, reply, cause):
    response = reply()

    async def lose(_, run_unheard):
        await run_unheard()
        return response

    tracker.faults["tools/call"] = lose
    failure = failure_of(ada, title="Once")
    assert type(failure) is OutcomeUnknown
    assert cause in str(failure)
    assert tracker.created == ["Once"]


def test_a_stream_that_drips_does_not_put_the_deadline_off(ada, tracker, run_out):
    async def drip():
        for second in itertools.count():
            yield b": still here\n\n"
            await asyncio.sleep(0.01)
            if second < 20:
                run_out(1)

    async def lose(_, run_unheard):
        await run_unheard()
        return StreamingResponse(drip(), media_type="text/event-stream")

    tracker.faults["tools/call"] = lose
    failure = failure_of(ada, title="Once")
    assert (type(failure), "within 20 seconds" in str(failure), tracker.created) == (OutcomeUnknown, True, ["Once"])


def test_a_lost_reply_is_a_plain_failure_once_the_user_says_that_the_tool_only_reads(ada, tracker):
    ada.switch(ada.tools["tracker_issues_count"], "writes")
    tracker.faults["tools/call"] = Response(status_code=504)
    assert type(failure_of(ada, name="tracker_issues_count")) is ToolError


def test_a_refusal_is_a_plain_failure_in_the_servers_words(ada, tracker):
    async def refuse(seen, _):
        return JSONResponse(rpc(seen, error={"code": -32602, "message": "No such project"}))

    failures = [failure_of(ada, title="")]
    for fault in (refuse, Response(status_code=429)):
        tracker.faults["tools/call"] = fault
        failures.append(failure_of(ada, title="Any"))
    tracker.close()
    failures.append(failure_of(ada, title="Any"))
    assert {type(each) for each in failures} == {ToolError}
    for failure, cause in zip(failures, ["needs a title", "No such project", "429", "not connect"], strict=True):
        assert cause in str(failure)


def test_an_answer_is_returned_though_its_stream_stays_open(ada, tracker):
    async def linger(seen, _):
        async def events():
            result = {"content": [{"type": "text", "text": "Early"}], "resultType": "complete"}
            yield f"data: {json.dumps(rpc(seen, result=result))}\n\n"
            await asyncio.sleep(60)

        return StreamingResponse(events(), media_type="text/event-stream")

    tracker.faults["tools/call"] = linger
    assert ada.call(title="Any") == "Early"


def test_a_compressed_reply_is_read(ada, tracker):
    async def squeeze(seen, _):
        result = {"content": [{"type": "text", "text": "Small"}], "resultType": "complete"}
        body = gzip.compress(json.dumps(rpc(seen, result=result)).encode())
        return Response(body, 200, {"content-encoding": "gzip"}, "application/json")

    tracker.faults["tools/call"] = squeeze
    assert ada.call(title="Any") == "Small"


def test_an_argument_that_the_server_wants_in_a_header_goes_there_too(ada, tracker):
    tracker.mcp._tool_manager.get_tool("create_issue").parameters["properties"]["title"]["x-mcp-header"] = "Title"
    ada.post("refresh")
    assert ada.accept().call(title="Routed") == "Filed Routed."
    assert tracker.seen[-1].headers["mcp-param-title"] == "Routed"


def test_a_server_that_goes_back_to_an_older_protocol_still_works(ada, tracker):
    tracker.old = True
    assert ada.call(title="Old") == "Filed Old."


def test_secrets_are_hidden_in_results_errors_definitions_pages_and_logs(ada, start, caplog):
    tracker = start(key="header-secret")
    tracker.list_also("echo", description="Your key is header-secret.")
    ada.add(f"{tracker.url}?token=query-secret", headers="X-Api-Key: header-secret").accept()
    assert ada.call(title="header-secret and query-secret") == "Filed [hidden] and [hidden]."
    shown = [ada.tools["tracker_echo"].description]

    async def quote(seen, _):
        return JSONResponse(rpc(seen, error={"code": 1, "message": f"{seen.target} {seen.headers['x-api-key']}"}))

    moved = Response(status_code=307, headers={"location": "https://elsewhere.example/query-secret"})
    for fault in (quote, moved, Response("header-secret", media_type="application/json")):
        tracker.faults["tools/list"] = fault
        shown += [str(failure_of(ada, title="Any")), ada.post("refresh").text]
    shown += [ada.browser.get(path).text for path in (f"{ada.path}/edit", "/tools")]
    assert "[hidden] [hidden]" in shown[1]
    assert not [text for text in [*shown, caplog.text] if "header-secret" in text or "query-secret" in text]


def test_a_refused_header_waits_for_a_new_one(ada, start, signals):
    tracker = start(key="first-key")
    ada.add(tracker.url, headers="X-Api-Key: first-key").accept()
    tracker.key, before = "second-key", ada.tools["tracker_create_issue"]
    with pytest.raises(NeedsConnection) as waiting:
        ada.call(title="Waits")
    form = ada.browser.post(waiting.value.need.path, {"next": "/chats/1"})["HX-Redirect"]
    assert ada.browser.post(form, {"name": "Tracker", "headers": "X-Api-Key: second-key"}).url == "/chats/1"
    after = ada.tools["tracker_create_issue"]
    assert (after.need(ada.user), after.version, signals) == (None, before.version, [ada.user])
    assert ada.call(title="Waits") == "Filed Waits."


def text(words):
    return TextContent(text=words)


RESULTS = {
    "nothing": ([], None, "The tool gave no text."),
    "only structure": ([], {"city": "Köln"}, '{"city": "Köln"}'),
    "structure that is also text": ([text('{\n "a": 1}')], {"a": 1}, '{\n "a": 1}'),
    "a wrapped list": ([text("1"), text("2")], {"result": [1, 2]}, "1\n2"),
    "structure that says more": ([text("Found one.")], {"id": 7}, 'Found one.\n{"id": 7}'),
    "an image": (
        [ImageContent(data="AAAAAA==", mime_type="image/png")],
        None,
        "[An image (image/png, 4 bytes), which cannot be shown.]",
    ),
    "audio": (
        [AudioContent(data="AAAA", mime_type="audio/wav")],
        None,
        "[An audio clip (audio/wav, 3 bytes), which cannot be shown.]",
    ),
    "a link": ([ResourceLink(name="Plan", uri="file:///plan")], None, "[Link to Plan: file:///plan]"),
    "a text file": ([EmbeddedResource(resource=TextResourceContents(uri="a://b", text="Hi"))], None, "[a://b]\nHi"),
    "another file": (
        [EmbeddedResource(resource=BlobResourceContents(uri="a://b", blob="AAAA"))],
        None,
        "[The file a://b (unknown type, 3 bytes), which cannot be shown.]",
    ),
}


@pytest.mark.parametrize(("content", "structured", "expected"), RESULTS.values(), ids=list(RESULTS))
def test_a_result_as_text(content, structured, expected):
    assert as_text(CallToolResult(content=content, structured_content=structured)) == expected


@pytest.mark.parametrize(("old", "places", "pages"), [(False, [2], 2), (False, [2, 3], 2), (True, [3], 2)])
def test_an_empty_cursor_ends_only_an_old_servers_list_or_a_circle(ada, start, old, places, pages):
    tracker = start(old=old)
    tracker.list_also("last")
    tracker.mcp.cursors = dict.fromkeys(places, "")
    ada.add(tracker.url)
    assert tracker.requests.count("tools/list") == pages
    assert "tracker_last" in ada.accept().tools


def not_yet(tracker, then=None, **result):
    async def reply(seen, _):
        tracker.faults["tools/call"] = then
        return JSONResponse(rpc(seen, result={"resultType": "input_required", **result}))

    tracker.faults["tools/call"] = reply


def test_a_call_that_is_not_finished_goes_on_with_its_state(ada, start):
    async def finish(seen, _):
        text = json.loads(seen.body)["params"]["requestState"]
        return JSONResponse(rpc(seen, result={"resultType": "complete", "content": [{"type": "text", "text": text}]}))

    ada.add((tracker := start()).url).accept()
    not_yet(tracker, finish, requestState="step 2")
    assert ada.call(title="Leak") == "step 2"


@pytest.mark.parametrize("status", [401, 429])
def test_a_call_that_is_turned_away_halfway_may_have_run(ada, start, status):
    ada.add((tracker := start()).url).accept()
    not_yet(tracker, Response(status_code=status), requestState="step 2")
    assert isinstance(failure_of(ada, title="Leak"), OutcomeUnknown)


def test_a_servers_own_question_is_not_answered(ada, start):
    ada.add((tracker := start()).url).accept()
    not_yet(tracker, requestState="step 2", inputRequests={"where": {"method": "roots/list"}})
    assert "asked for more input" in str(failure_of(ada, title="Leak"))
    assert tracker.requests.count("tools/call") == 1
