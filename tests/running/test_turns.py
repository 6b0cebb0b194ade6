"""A message and its answer, on running servers of both kinds."""

import json
import re
import uuid

import pytest
from aiohttp import web

from tests.support.people import Chat, frames_until, states, texts
from tests.support.processes import eventually
from tests.support.servers import call_delta, delta


def test_an_answer_is_saved_and_joins_the_history(ada, model):
    chat = ada.chat()
    model.will_say("Hello ", "there.")
    assert chat.send("Hi")["messages"] == [
        {"role": "user", "text": "Hi"},
        {"role": "assistant", "text": "Hello there."},
    ]
    assert chat.send("Bye")["status"] == "idle"
    assert [message["content"] for message in model.requests[-1]["messages"][1:]] == ["Hi", "Hello there.", "Bye"]


def test_a_second_message_is_refused_while_the_first_is_answered(ada, model):
    chat, gate = ada.chat(), model.gate()
    model.will_say("One", gate)
    chat.start("First")
    assert chat.read()["status"] == "running"
    assert chat.post("Second").status_code == 409
    gate.set()
    assert texts(chat.settled()) == ["First", "One"]


def test_stop_keeps_the_text_and_runs_no_half_written_call(ada, model, service):
    chat = ada.chat()
    model.will_stream("Looking", call_delta(0, "list-events", "{}"), model.gate(), delta("tool_calls"))
    chat.start("/diary today")
    chat.when(lambda state: len(state["messages"]) == 2)
    stopped = chat.stop()
    assert (stopped["status"], texts(stopped)[1], stopped["calls"]) == ("idle", "Looking", [])
    assert texts(chat.send("Thanks"))[-1] == "All done."
    assert service.received == []


FAILURES = {
    "cut off": ((), "cut its answer off"),
    "an error inside the stream": (({"error": {"message": "GPU melted"}},), "GPU melted"),
    "out of length": ((delta("length"),), "length|limit"),
}


@pytest.mark.parametrize(("ending", "cause"), FAILURES.values(), ids=list(FAILURES))
def test_a_broken_stream_keeps_its_text_and_names_the_cause(ada, model, service, ending, cause):
    chat = ada.chat()
    model.will_stream("Half an ans", call_delta(0, "list-events", '{"q":"hal'), *ending)
    state = chat.send("/diary today")
    assert (state["status"], texts(state), state["calls"]) == ("failed", ["/diary today", "Half an ans"], [])
    assert re.search(cause, state["error"])
    assert chat.send("Again")["status"] == "idle"
    assert service.received == []


REFUSALS = {
    "rate limit": (429, {"message": "Slow down"}, "rate"),
    "bad key": (401, {"message": "Nope"}, "key"),
    "context": (400, {"message": "Too long", "code": "context_length_exceeded"}, "context|window"),
    "no tools": (400, {"message": "tiny does not support tools"}, "tools"),
}


@pytest.mark.parametrize(("status", "error", "cause"), REFUSALS.values(), ids=list(REFUSALS))
def test_a_refusal_by_the_model_names_the_cause_and_can_be_retried(ada, model, status, error, cause):
    chat = ada.chat()
    model.will_fail(status, error, {"Retry-After": "60"})
    state = chat.send("/diary today")
    assert (state["status"], texts(state)) == ("failed", ["/diary today"])
    assert re.search(cause, state["error"])
    assert texts(chat.retry()) == ["/diary today", "All done."]


def test_a_model_without_tools_still_answers_a_plain_question(ada, model):
    model.will_fail(400, {"message": "tiny does not support tools"})
    assert ada.chat().send("Why is the sky blue?")["status"] == "idle"
    assert ["tools" in request for request in model.requests] == [True, False]


def test_an_empty_answer_is_a_failure(ada, model):
    model.will_say()
    assert "empty" in ada.chat().send("Hi")["error"]


def test_nul_from_the_user_the_model_and_a_tool_is_stored(ada, model, service):
    service.replies["/list"] = {"text": "a\0b"}
    model.will_call("list-events", q="x\0y")
    model.will_say("c\0d")
    state = ada.chat().send("/diary e\0f")
    assert (state["status"], texts(state)) == ("idle", ["/diary e\ufffdf", "c\ufffdd"])
    assert "\0" not in state["calls"][0]["result"]


def test_at_the_step_limit_the_model_must_answer_in_words(ada, model, service):
    for page in range(16):
        model.will_call("list-events", page=page)
    state = ada.chat().send("/diary everything")
    assert states(state) == ["done"] * 15 + ["refused"]
    assert (state["status"], model.offered, len(service.received)) == ("failed", [], 15)


def test_the_same_read_is_not_run_twice_unless_a_write_came_between(ada, model, service):
    model.will_call("list-events")
    model.will_call("list-events")
    model.will_call("create-event", title="Lunch")
    model.will_call("list-events")
    chat = ada.chat()
    state = chat.approve(chat.send("/diary lunch")["calls"][-1])
    assert states(state) == ["done", "refused", "done", "done"]


def test_parallel_reads_run_side_by_side(ada, model, service):
    gate, chat = service.hold(), ada.chat()
    model.will_call_all(*(("list-events", {"day": day}) for day in range(5)))
    chat.start("/diary this week")
    eventually(lambda: len(service.received) == 5)
    gate.set()
    assert states(chat.settled()) == ["done"] * 5
    assert len(model.requests) == 2


def test_ids_that_repeat_between_steps_keep_their_own_results(ada, model, service):
    async def echo(request):
        return web.Response(text=request.query["q"])

    service.replies["/list"] = echo
    for word in ("tea", "rice"):
        model.will_stream(call_delta(0, "list-events", {"q": word}, "list:0"), delta("tool_calls"))
    assert states(ada.chat().send("/diary")) == ["done", "done"]
    assert model.results == ["HTTP 200\ntea", "HTTP 200\nrice"]


def test_a_long_result_is_clipped_and_says_so(ada, model, service):
    service.replies["/list"] = {"text": "word " * 50_000}
    model.will_call("list-events")
    result = ada.chat().send("/diary")["calls"][0]["result"]
    assert len(result) == 20_000
    assert result.endswith("[Clipped: the whole result has 250,008 characters.]")


def request(text, **more):
    return json.dumps({"action": "send", "id": str(uuid.uuid4()), "text": text, **more})


def streamed(frames):
    """The live answer as the page would hold it."""
    done = tail = ""
    for frame in (frame for frame in frames if frame["type"] == "text"):
        done += frame["done"]
        tail = (tail if frame["tail"] is None else frame["tail"]) + frame["text"]
    return re.sub("<[^>]*>", "", done + tail).strip()


def test_a_socket_that_arrives_in_mid_answer_gets_all_of_it_once(ada, model):
    chat_id, gate, end = uuid.uuid4(), model.gate(), model.gate()
    model.will_say("one ", "two ", gate, "three", end)
    with ada.socket(chat_id) as first:
        first.send(request("Count"))
        frames_until(first, "two")
    with ada.socket(chat_id) as second:
        frames = frames_until(second, "two")
        gate.set()
        assert streamed(frames + frames_until(second, "three")) == "one two three"
        end.set()
        assert "one two three" in frames_until(second, 'data-status="idle"')[-1]["turns"][0]


def test_a_request_that_is_sent_again_adds_one_message(ada, model):
    chat_id, message = uuid.uuid4(), request("Once")
    for _ in range(2):
        with ada.socket(chat_id) as socket:
            socket.send(message)
            assert frames_until(socket, '"reply"')[-1]["error"] == ""
    assert texts(Chat(ada, chat_id).settled()) == ["Once", "All done."]


@pytest.mark.parametrize(
    "frame", ["", "{", "[]", '{"action": "send"}', b"\xff", request(" "), request("x", model=10**30)], ids=range(7)
)
def test_a_bad_frame_gets_an_error_and_the_socket_lives_on(ada, frame):
    with ada.socket(uuid.uuid4()) as socket:
        socket.send(frame)
        assert frames_until(socket, '"reply"')[-1]["error"]
        socket.send(request("Hi"))
        assert frames_until(socket, 'data-status="idle"')


def test_the_time_anchor_is_in_the_browsers_zone(ada, model):
    with ada.socket(uuid.uuid4()) as socket:
        socket.send(request("/diary today", time_zone="Asia/Kathmandu"))
        frames_until(socket, 'data-status="idle"')
    assert model.system.endswith("Asia/Kathmandu (UTC+05:45).")
