import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosed

from tests.support.people import Clerk, frames_until, states, texts
from tests.support.processes import eventually
from tests.support.servers import call_delta, delta

SABOTAGED = (sys.executable, "-P", str(Path(__file__).parents[1] / "support/sabotage.py"))


def usage(read, written):
    return {"choices": [], "usage": {"prompt_tokens": read, "completion_tokens": written}}


def scrape(admin, url=None):
    reply = admin.http.get(f"{url or admin.hub.url}/metrics")
    samples = [sample for family in text_string_to_metric_families(reply.text) for sample in family.samples]
    return lambda name, **labels: sum(
        each.value for each in samples if each.name == f"skillhub_{name}" and labels.items() <= each.labels.items()
    )


def send(socket, text):
    socket.send(json.dumps({"action": "send", "id": os.urandom(16).hex(), "text": text}))


def test_no_private_text_reaches_the_log_or_the_metrics_whatever_crashes(new_hub, environment, model, service):
    hub = new_hub(environment | {"SKILLHUB_LOG_LEVEL": "debug", "SKILLHUB_MODEL_KEY": "PLANTED"}, command=SABOTAGED)
    with closing(Clerk(hub.start())) as clerk:
        ada, admin = clerk.add().add_diary(service), clerk.add(is_admin=True)
    ada.add_tool("PLANTED-tool", f"{service.origin}/PLANTED?key=PLANTED", "GET", headers={"X-Key": "PLANTED"})
    ada.add_skill("---\nname: mine\ndescription: PLANTED.\nallowed-tools: PLANTED-tool\n---\nPLANTED instructions")
    service.replies["/PLANTED"] = {"text": "PLANTED result"}
    model.will_call_all(("PLANTED-tool", {}), ("PLANTED-invented", {"a": "PLANTED"}))
    model.will_say("PLANTED answer")
    chat = ada.chat()
    assert states(chat.send("/mine PLANTED message")) == ["done", "refused"]
    model.will_fail(400, {"message": "Cannot read PLANTED message"})
    assert chat.send("PLANTED again")["status"] == "failed"
    for path in ("/invitations/PLANTED", "/feed/skf_PLANTED/mcp", "/PLANTED", "/static/PLANTED", "/reset?t=PLANTED"):
        for method in ("GET", "POST"):
            httpx.request(
                method, f"{hub.url}{path}?code=PLANTED", headers={"Origin": "http://PLANTED"}, verify=False, timeout=30
            )

    assert chat.post("PLANTED crash_checked_message").status_code == 500
    with ada.socket(chat.id) as socket:
        send(socket, "PLANTED crash_checked_message")
        with pytest.raises(ConnectionClosed):
            frames_until(socket, "what never comes")
    model.will_say("PLANTED crash_finish_step")
    assert chat.send("Hello")["status"] == "failed"
    model.will_call("create-event", title="PLANTED crash_run")
    assert states(chat.approve(chat.send("/diary add")["calls"][-1]))[-1] == "unknown"
    model.will_call("create-event", title="PLANTED crash__carry_out")
    chat.decide(chat.send("/diary add")["calls"][-1])
    task = eventually(lambda: hub.logged(logger="celery.app.trace", level="error"))[0]
    chat.stop()
    eventually(lambda: hub.logged(logger="asyncio", level="error") and hub.logged(message="Nothing caught this error"))

    quoted = (hub.folder / "quoted").read_text().splitlines()
    assert len(quoted) >= 5
    assert all("PLANTED" in line for line in quoted)
    seen = [hub.log, admin.http.get(f"{hub.url}/metrics").text, admin.pages.get("/admin/status").text]
    assert [text for text in seen if "planted" in text.lower() or ada.token in text or ada.email in hub.log] == []
    assert ("skillhub_http_requests_total{" in seen[1], "Skillhub logged an error" in seen[2]) == (True, True)
    assert (task["task"], task["row"]) == ("run_call", chat.read()["calls"][-1]["id"])
    assert "in in_the_database" in task["trace"]
    assert ("ProgrammingError: 42703" if hub.team else "SQLITE_ERROR") in task["trace"]
    assert "ValidationError" in hub.logged(logger="skillhub.chat.tasks")[0]["trace"]
    failed = hub.logged(message="A request failed")[0]
    assert hub.logged(request=failed["request"], status=500, route="/api/v1/chats/<chat_id>/messages")
    assert [line["message"] for line in hub.logged(logger="library")[:2]] == ["…", "Cannot read '…'"]
    greetings = ("Skillhub is running at http://127.0.0.1:", "Its data", "Open this", "  http", "The Skillhub worker")
    assert [line for line in hub.log.splitlines() if line and not line.startswith(("{", *greetings))] == []


def test_a_turn_can_be_followed_through_the_log_and_every_process_gives_the_same_totals(ada, clerk, model):
    admin, hub = clerk.add(is_admin=True), ada.hub
    model.will_stream(call_delta(0, "list-events", {}), delta("tool_calls"), usage(7_000_000, 20))
    model.will_stream("Free.", delta("stop"), usage(3_000_000, 30))
    before, chat = scrape(admin), ada.chat()
    request = chat.post("/diary list").headers["X-Request-Id"]
    chat.settled()
    turn = eventually(lambda: hub.logged(request=request, message="turn.began", chat=chat.id))[0]["turn"]
    eventually(lambda: hub.logged(turn=turn, message="turn.ended", outcome="done"))
    assert [line["input"] for line in hub.logged(turn=turn, message="model.ended")] == [7_000_000, 3_000_000]
    assert eventually(lambda: hub.logged(turn=turn, message="call.ended", tool="custom", state="done"))

    def grown(now, name, **labels):
        return now(name, **labels) - before(name, **labels)

    with ada.socket(chat.id):
        eventually(lambda: scrape(admin)("process_sockets") and grown(scrape(admin), "calls_total", tool="custom"))
    for url in hub.urls:  # Each writes down its own part as it is asked.
        scrape(admin, url)
    for now in (scrape(admin, url) for url in hub.urls):
        assert grown(now, "tokens_total", model="scripted", source="provider") // 10**6 == 10
        assert grown(now, "turns_total", outcome="done") >= 1
        assert grown(now, "http_requests_total", route="/api/v1/chats/<chat_id>/messages", status="202") >= 1
        assert grown(now, "model_first_token_seconds_count") >= 2
        assert (now("processes", role="web"), now("queue_up")) == (len(hub.urls), 1)
        assert now("process_memory_bytes") > 50 * 2**20


@pytest.mark.parametrize("mode", ["team"])
def test_the_status_tells_of_a_missing_worker_and_totals_outlast_processes(new_hub, environment, model, service):
    hub = new_hub(environment).start()
    with closing(Clerk(hub)) as clerk:
        ada = clerk.add(is_admin=True).add_diary(service)
    model.will_call("list-events")
    assert states(ada.chat().send("/diary list")) == ["done"]
    status = ada.ok("GET", "admin/status")
    assert [each["role"] for each in status["live"]] == ["web", "web", "worker"]
    assert (status["mode"], status["database"]["name"], status["queue"]["memory"] > 0) == ("team", "PostgreSQL", True)

    (worker := hub.processes.pop()).send_signal(signal.SIGTERM)
    worker.wait(60)
    model.will_call("list-events")
    (chat := ada.chat()).start("/diary list")
    chat.when(lambda state: state["calls"])
    assert "No worker is running." in ada.pages.get("/admin/status").text
    eventually(lambda: scrape(ada)("queue_length"))
    now = scrape(ada)
    assert (now("open_calls", state="approved"), now("open_turns", state="waiting")) == (1, 1)
    assert (now("calls_total"), now("processes", role="worker"), now("queue_oldest_seconds") > 0) == (1, 0, True)


def test_a_limit_ends_a_tool_loop_and_refuses_the_next_message(ada, clerk, model):
    clerk.add(is_admin=True).ok("PUT", "admin/usage/limits", {"email": ada.email, "tokens": 1000, "period": "month"})
    for number in range(10):
        model.will_stream(call_delta(0, f"no-such-{number}", {}), delta("tool_calls"), usage(390, 10))
    state = (chat := ada.chat()).send("/diary go on for ever")
    assert (state["status"], len(model.requests)) == ("failed", 3)
    assert "You have used your 1,000 tokens for the month" in state["error"]
    refusal = chat.post("More")
    assert (refusal.status_code, "The limit resets on" in refusal.text, len(model.requests)) == (422, True, 3)
    assert "More" not in texts(chat.read())
    ada.submit(f"/chats/{chat.id}/delete")
    use = ada.ok("GET", "usage")
    assert (use["standing"]["used"], use["items"][-1]["estimated"]) == (1200, 0)


def test_a_stopped_answer_a_draft_and_examples_are_counted_and_a_refused_request_is_not(ada, model):
    model.will_fail(401, {"message": "Incorrect API key provided"})
    chat = ada.chat()
    assert chat.send("Hello")["status"] == "failed"
    assert ada.ok("GET", "usage")["items"] == []
    model.will_say(delta(reasoning_content="想" * 100), "x" * 300, model.gate())
    chat.start("Hello")
    chat.when(lambda state: "x" * 300 in texts(state))
    chat.stop()
    model.will_stream("Be brief.", delta("stop"), usage(50, 5))
    ada.submit("/skills/start", text="A skill for minutes")
    cut, draft = eventually(lambda: len(items := ada.ok("GET", "usage")["items"]) == 2 and items)
    assert (cut["purpose"], cut["output"], cut["estimated"]) == ("chat", 200, cut["input"] + 200)
    assert (draft["purpose"], draft["input"], draft["output"], draft["estimated"]) == ("draft", 50, 5, 0)
    editor = ada.pages.get(f"/skills/{ada.diary}").headers["Location"]
    ada.submit(f"{editor}/examples/suggest")
    assert ada.ok("GET", "usage")["items"][-1]["purpose"] == "examples"


@pytest.mark.parametrize("mode", ["embedded"])
def test_a_terminal_gets_the_address_and_no_line_for_each_request(new_hub):
    hub, (screen, terminal) = new_hub(), pty.openpty()
    command = [*hub.command, "serve", "--port", str(hub.ports[0])]
    hub.processes = [subprocess.Popen(command, env=hub.environment, stdout=terminal, stderr=terminal)]
    (hub.folder / "log").touch()
    eventually(lambda: hub.healthy(hub.url), seconds=90)
    httpx.get(f"{hub.url}/sign-in", verify=False, timeout=30)
    shown = os.read(screen, 10_000).decode()
    assert (shown.splitlines()[0], "sign-in" in shown) == (f"Skillhub is running at {hub.url}", False)
    for end in (screen, terminal):
        os.close(end)
    assert "one of debug, info, warning, error" in hub.run("serve", SKILLHUB_LOG_LEVEL="loud").stderr
