"""Processes that die, and services that hang or go away."""

import signal
from contextlib import closing, suppress
from socket import create_connection

import httpx
import pytest

from tests.support.people import Clerk, frames_until, states, texts
from tests.support.processes import accepts, eventually, free_port
from tests.support.servers import call_delta, delta


@pytest.fixture
def start(new_hub, environment, model, service):
    def start(**settings):
        hub = new_hub(environment | settings).start()
        with closing(Clerk(hub)) as clerk:
            return hub, clerk.add().add_diary(service)

    return start


def test_after_a_crash_a_card_still_works_and_a_cut_answer_keeps_its_text(start, model, service):
    hub, ada = start()
    asking, writing = ada.chat(), ada.chat()
    model.will_call("create-event", title="Dentist")
    before = asking.send("/diary dentist")
    model.will_say("Once upon", model.gate())
    writing.start("A story")
    writing.when(lambda state: len(state["messages"]) == 2)

    hub.stop()
    hub.backdate("chat_turn", "due_at", "leased")
    hub.start()
    assert asking.read() == before
    assert (states(asking.approve(before["calls"][0])), service.bodies) == (["done"], [{"title": "Dentist"}])
    cut = writing.settled()
    assert (cut["status"], texts(cut), "interrupted" in cut["error"]) == ("failed", ["A story", "Once upon"], True)
    assert texts(writing.retry()) == ["A story", "All done."]


def test_a_write_whose_worker_died_is_unknown_and_is_not_repeated(start, model, service):
    hub, ada = start()
    chat = ada.chat()
    model.will_call("create-event", title="Dentist")
    service.hold()
    chat.decide(chat.send("/diary dentist")["calls"][0])
    eventually(lambda: service.received)
    hub.stop()
    hub.backdate("chat_toolcall", "due_at", "running")
    hub.start()
    state = eventually(lambda: (state := chat.read())["status"] == "idle" and state, seconds=60)
    assert (states(state), len(service.received)) == (["unknown"], 1)
    assert "worker stopped" in state["calls"][0]["result"]


def reply_unless_gone(send, url):
    with suppress(httpx.TransportError):
        return send(url)
    return httpx.Response(502, json={})


def test_sigterm_lets_a_running_turn_finish_with_its_calls_and_begins_no_other(start, model, service):
    hub, ada = start()
    chat, stopped, late, webs = ada.chat(), ada.chat(), ada.chat(), hub.processes[: len(hub.urls)]
    model.will_stream("Looking", gate := model.gate(), call_delta(0, "list-events", {}), delta("tool_calls"))
    chat.start("/diary list")
    eventually(lambda: model.requests)
    model.will_say("On and on", model.gate())
    stopped.start("A story")
    stopped.when(lambda state: len(state["messages"]) == 2)
    for process in webs:
        process.terminate()
    eventually(lambda: hub.log.count("Stopping") == len(webs))
    # In team mode, a process that has neither turn leaves at once.
    health = [reply_unless_gone(httpx.get, f"{url}/healthz") for url in hub.urls]
    assert {(each.status_code, each.json().get("status")) for each in health} - {(502, None)} == {(503, "stopping")}
    stops = [reply_unless_gone(ada.http.post, f"{url}/api/v1/chats/{stopped.id}/stop") for url in hub.urls]
    assert 202 in [each.status_code for each in stops]
    if not hub.team:
        late.start("Hello")
    gate.set()
    for process in webs:
        process.wait(30)
    assert (len(model.requests), len(service.received), "Traceback" in hub.log) == (3, 1, False)
    assert hub.logged(level="error", route="/healthz") == []

    hub.restart()
    assert (chat.read()["status"], texts(chat.read())) == ("idle", ["/diary list", "Looking", "All done."])
    assert (stopped.read()["status"], texts(stopped.read())) == ("idle", ["A story", "On and on"])
    assert texts(late.settled()) == ([] if hub.team else ["Hello", "All done."])


def test_sigterm_lets_a_running_call_finish(start, model, service):
    hub, ada = start()
    chat, gate = ada.chat(), service.hold()
    model.will_call("create-event", title="Dentist")
    chat.decide(chat.send("/diary dentist")["calls"][0])
    eventually(lambda: service.received)
    hub.processes[-1].terminate()  # The worker, or the one process.
    eventually(lambda: "Stopping" in hub.log)
    gate.set()
    hub.processes[-1].wait(30)
    hub.restart()
    assert (states(chat.settled()), len(service.received)) == (["done"], 1)


def test_what_outlasts_the_drain_is_cut_off_and_says_so(start, model, service):
    hub, ada = start(SKILLHUB_DRAIN="1", SKILLHUB_TOOL_TIMEOUT="600")
    acting, writing = ada.chat(), ada.chat()
    service.hold()
    model.will_call("create-event", title="Dentist")
    acting.decide(acting.send("/diary dentist")["calls"][0])
    model.will_say("Once upon", model.gate())
    writing.start("A story")
    writing.when(lambda state: service.received and len(state["messages"]) == 2)
    hub.stop(signal.SIGTERM)
    assert "Traceback" not in hub.log

    hub.start()
    cut = writing.read()
    assert (cut["status"], texts(cut)[-1], "was stopped" in cut["error"]) == ("failed", "Once upon", True)
    assert (states(acting.settled()), len(service.received)) == (["unknown"], 1)


def test_a_silent_model_and_a_silent_tool_time_out(start, model, service):
    _, ada = start(SKILLHUB_MODEL_TIMEOUT="5", SKILLHUB_TOOL_TIMEOUT="1")
    service.hold()
    model.will_call("list-events")
    model.will_say("Well", model.gate())
    state = ada.chat().send("/diary")
    assert (state["status"], states(state), texts(state)[-1]) == ("failed", ["failed"], "Well")
    assert "5 seconds" in state["error"]


@pytest.mark.parametrize(("down", "cause"), [(True, "running"), (False, "No model is set up")])
def test_with_no_model_to_reach_the_message_is_kept(start, down, cause):
    _, ada = start(SKILLHUB_MODEL_URL=f"http://127.0.0.1:{free_port()}/v1" if down else "", SKILLHUB_MODEL="m")
    state = ada.chat().send("Hello")
    assert (state["status"], texts(state)) == ("failed", ["Hello"])
    assert cause in state["error"]


@pytest.mark.parametrize("mode", ["team"])
def test_an_approval_made_while_redis_is_down_runs_once_it_is_back(start, team_services, model, service):
    hub, ada = start()
    chat = ada.chat()
    model.will_call("create-event", title="Dentist")
    call = chat.send("/diary dentist")["calls"][0]
    with ada.socket(chat.id) as socket:
        team_services.stop_redis()
        try:
            assert httpx.get(f"{hub.url}/healthz", timeout=30).status_code == 503
            assert chat.decide(call).status_code == 200
        finally:
            team_services.start_redis()
        frames_until(socket, 'data-status="idle"')
    assert (states(chat.read()), len(service.received)) == (["done"], 1)


def test_one_users_hung_calls_take_only_their_share_and_hold_up_nobody_else(clerk, ada, model, service, elsewhere):
    gate, bo = service.hold(), clerk.add().add_diary(elsewhere)
    chats = [ada.chat() for _ in range(3)]
    for chat in chats:
        model.will_call_all(*(("list-events", {"day": day}) for day in range(15)))
        chat.start("/diary list")
        chat.when(lambda state: state["calls"])
    eventually(lambda: len(service.received) == 40)
    model.will_call("list-events")
    assert states(bo.chat().send("/diary list")) == ["done"]
    assert len(service.received) == 40
    gate.set()
    assert [states(chat.settled()) for chat in chats] == [["done"] * 15] * 3


@pytest.mark.parametrize("mode", ["embedded"])
@pytest.mark.parametrize(("drain", "rest", "status"), [("60", b"}", b"200"), ("1", b"", b"503")])
def test_a_request_in_flight_gets_the_drains_time_and_then_a_clear_refusal(start, drain, rest, status):
    hub, ada = start(SKILLHUB_DRAIN=drain)
    headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {ada.token}\r\nContent-Length: 2\r\nExpect: 100-continue"
    with create_connection(("127.0.0.1", hub.ports[0]), timeout=60) as slow:
        slow.sendall(f"POST /api/v1/chats HTTP/1.1\r\n{headers}\r\n\r\n{{".encode())
        assert b"100 Continue" in slow.recv(1000)
        hub.processes[0].terminate()
        eventually(lambda: not accepts(hub.ports[0]))
        slow.sendall(rest)
        assert slow.recv(1000).split()[1] == status
    hub.processes[0].wait(30)
    assert "Traceback" not in hub.log
