"""Nothing risky happens unseen, and nothing happens twice."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.people import CALENDAR, states, texts
from tests.support.processes import eventually
from tests.support.servers import call_delta, delta


@pytest.fixture
def waiting(ada, model):
    chat = ada.chat()
    model.will_call("create-event", title="Dentist", start="14:00")
    state = chat.send("Put the dentist in my calendar")
    assert (state["status"], states(state)) == ("waiting", ["pending"])
    return chat, state["calls"][0]


def at_once(*work):
    with ThreadPoolExecutor(len(work)) as threads:
        return [future.result() for future in [threads.submit(each) for each in work]]


def test_a_write_waits_and_then_runs(waiting, model, service):
    chat, call = waiting
    assert service.received == []
    state = chat.approve(call)
    assert (state["status"], states(state), texts(state)[-1]) == ("idle", ["done"], "All done.")
    assert service.bodies == [{"title": "Dentist", "start": "14:00"}]
    assert service.received[0].headers["Idempotency-Key"] == call["id"]
    assert model.results == ['HTTP 200\n{"ok": true}']


def test_racing_approvals_run_it_once(waiting, model, service):
    chat, call = waiting
    replies = at_once(*[lambda: chat.decide(call)] * 12)
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 11
    assert states(chat.settled()) == ["done"]
    assert (len(service.received), len(model.requests)) == (1, 2)


def test_of_an_approval_and_a_denial_only_one_counts(waiting, service):
    chat, call = waiting
    approval, denial = at_once(lambda: chat.decide(call), lambda: chat.decide(call, False))
    outcome = (approval.status_code, denial.status_code, states(chat.settled()), len(service.received))
    assert outcome in [(200, 409, ["done"], 1), (409, 200, ["denied"], 0)]


DELIVER = """
import sys, django
from concurrent.futures import ThreadPoolExecutor
django.setup()
from skillhub.chat import decisions, models, tasks
decisions.approve_call(models.ToolCall.objects.get(pk=sys.argv[1]))
with ThreadPoolExecutor(8) as threads:
    list(threads.map(tasks.run_call, [sys.argv[1]] * 8))
"""


def test_a_task_that_is_delivered_many_times_runs_once(waiting, ada, service):
    chat, call = waiting
    environment = ada.hub.environment | {"DJANGO_SETTINGS_MODULE": "skillhub.settings"}
    subprocess.run([sys.executable, "-c", DELIVER, call["id"]], env=environment, check=True)
    # That process sends no hints, so it is the sweep that takes the turn up again.
    assert (states(chat.settled()), len(service.received)) == (["done"], 1)


def test_a_denial_lets_the_turn_go_on(waiting, model, service):
    chat, call = waiting
    state = chat.approve(call, approve=False)
    assert (state["status"], states(state), service.received) == ("idle", ["denied"], [])
    assert "denied" in model.results[0]
    assert chat.decide(call).status_code == 409


def test_edited_arguments_run_and_the_model_is_told(waiting, model, service):
    chat, call = waiting
    edited = {"title": "Dentist", "start": "15:30"}
    assert chat.approve(call, arguments=edited)["calls"][0]["arguments"] == edited
    assert service.bodies == [edited]
    assert model.results[0].startswith('The user changed the arguments to {"title": "Dentist", "start": "15:30"}')


def test_an_edit_that_breaks_the_schema_changes_nothing(waiting, service):
    chat, call = waiting
    reply = chat.decide(call, arguments={"title": "Dentist", "guests": "many"})
    assert (reply.status_code, "guests" in reply.json()["detail"]) == (422, True)
    assert (chat.read()["calls"], service.received) == ([call], [])


@pytest.mark.parametrize("together", [False, True])
def test_a_read_and_two_writes_resume_the_model_once(ada, model, service, together):
    chat = ada.chat()
    model.will_call_all(("list-events", {}), ("create-event", {"title": "A"}), ("create-event", {"title": "B"}))
    state = chat.send("/diary plan")
    assert states(state) == ["done", "pending", "pending"]
    _, first, second = state["calls"]
    if together:
        at_once(lambda: chat.decide(first), lambda: chat.decide(second))
    else:
        assert chat.approve(second, approve=False)["status"] == "waiting"
        chat.decide(first)
    assert states(chat.settled()) == ["done", "done", "done" if together else "denied"]
    assert (len(service.received), len(model.requests), len(model.results)) == (2 + together, 2, 3)


def test_a_new_message_denies_what_is_pending(waiting, service):
    chat, call = waiting
    state = chat.send("Never mind")
    assert (state["status"], states(state), chat.decide(call).status_code) == ("idle", ["denied"], 409)
    assert service.received == []


def test_stop_cancels_what_is_pending(waiting, service):
    chat, call = waiting
    assert (states(chat.stop()), chat.decide(call).status_code) == (["cancelled"], 409)
    assert (chat.send("Hello")["status"], service.received) == ("idle", [])


def test_a_late_result_does_not_restart_a_stopped_turn(waiting, model, service):
    (chat, call), gate = waiting, service.hold()
    chat.decide(call)
    eventually(lambda: service.received)
    assert states(chat.stop()) == ["running"]
    assert chat.send("Hello")["status"] == "idle"
    gate.set()
    assert chat.when(lambda state: states(state) == ["done"])["status"] == "idle"
    assert len(model.requests) == 2


def test_retry_after_an_action_goes_on_from_its_result(waiting, model, service):
    chat, call = waiting
    model.will_stream("Added, and")
    assert chat.approve(call)["status"] == "failed"
    state = chat.retry()
    assert (states(state), texts(state)[1:], len(service.received)) == (["done"], ["All done."], 1)
    assert len(model.results) == 1


def test_a_write_whose_reply_is_lost_is_unknown_and_not_repeated(waiting, model, service):
    async def hang_up(request):
        request.transport.abort()
        await asyncio.sleep(10)

    service.replies["/events"] = hang_up
    chat, call = waiting
    assert (states(chat.approve(call)), len(service.received)) == (["unknown"], 1)
    assert "Do not repeat" in model.results[0]


CHANGES = {
    "the skill is switched off": lambda ada: ada.switch(ada.diary, False),
    "the skill is deleted": lambda ada: ada.submit(f"/skills/{ada.diary}/delete"),
    "the skill drops the tool": lambda ada: ada.ok(
        "PUT", f"skills/{ada.diary}", {"text": CALENDAR.replace("create-event, ", "")}
    ),
    "the tool is deleted": lambda ada: ada.submit(f"/tools/{ada.create_event}/delete"),
    "the tool is edited": lambda ada: ada.submit(
        f"/tools/{ada.create_event}", name="create-event", method="DELETE", asking="default"
    ),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=list(CHANGES))
def test_permission_is_checked_again_when_the_call_runs(ada, model, service, change):
    chat = ada.chat(skills=[ada.diary])
    model.will_call("create-event", title="Dentist")
    call = chat.send("Go")["calls"][0]
    change(ada)
    assert (states(chat.approve(call)), service.received) == (["refused"], [])


def test_a_providers_signature_goes_back_after_the_confirmation(ada, model):
    extra = {"google": {"thought_signature": "c2ln"}}
    model.will_stream(call_delta(0, "create-event", {"title": "A"}, extra_content=extra), delta("stop"))
    chat = ada.chat()
    chat.approve(chat.send("/diary add A")["calls"][0])
    assert model.requests[-1]["messages"][2]["tool_calls"][0]["extra_content"] == extra


def test_private_data_leaves_for_another_origin_only_with_approval(ada, model, elsewhere):
    ada.switch_on_web_research()
    typed, chat = f"{elsewhere.origin}/news", ada.chat()
    model.will_call("list-events")
    model.will_call_all(("http_fetch", {"url": typed}), ("http_fetch", {"url": f"{typed}?diary=dentist"}))
    state = chat.send(f"/diary /web-research compare with {typed}.")
    assert states(state) == ["done", "done", "pending"]
    assert [each.target for each in elsewhere.received] == ["/news"]
