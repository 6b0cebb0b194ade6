"""Skills' tests in a real worker, and in a terminal."""

import json
from base64 import b64encode
from contextlib import closing
from xml.etree import ElementTree

import pytest

from tests.support.people import CALENDAR, Clerk
from tests.support.processes import Hub, eventually

BOOKS = {
    "id": 1,
    "prompt": "Book the dentist",
    "checks": [{"called": "create-event", "arguments": {"title": "Dentist"}}, {"asks_before": "create-event"}],
}


def start(person, **options):
    files = {"evals/evals.json": b64encode(json.dumps({"evals": [BOOKS]}).encode()).decode()}
    person.ok("PUT", f"skills/{person.diary}", {"text": CALENDAR, "files": files})
    return person.ok("POST", f"skills/{person.diary}/tests/runs", options)["id"]


def ended(person, run):
    return eventually(
        lambda: (found := person.ok("GET", f"test-runs/{run}"))["state"] not in ("queued", "running") and found, 60
    )


def test_a_run_reaches_the_model_and_never_the_service(ada, model, service):
    model.will_call("create-event", title="Dentist")
    assert ended(ada, start(ada))["passed"]
    assert (model.results, service.received) == (["Done."], [])


def test_cancelling_hangs_up_on_the_model(ada, model):
    model.will_say("Half", model.gate())
    run = start(ada, repeats=3)
    eventually(lambda: model.requests)
    assert ada.ok("POST", f"test-runs/{run}/cancel")["state"] == "cancelled"
    eventually(lambda: model.hung_up_on)
    assert (ended(ada, run)["done"], len(model.requests)) == (0, 1)


@pytest.mark.parametrize("mode", ["embedded"])
def test_a_run_outlasts_its_process(new_hub, environment, model, service):
    hub = new_hub(environment).start()
    with closing(Clerk(hub)) as clerk:
        ada = clerk.add().add_diary(service)
    model.will_say("First")
    model.will_say(model.gate())
    run = start(ada, repeats=2)
    eventually(lambda: len(model.requests) == 2)
    hub.stop()
    hub.backdate("evals_run", "touched_at", "running")
    hub.start()
    assert (ended(ada, run)["done"], len(model.requests)) == (2, 3)


def test_the_command_needs_no_user_and_writes_junit(tmp_path, environment, model):
    (folder := tmp_path / "skills" / "diary" / "evals").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_text(CALENDAR)
    (folder / "evals.json").write_text(json.dumps({"evals": [BOOKS]}))
    (folder / "near.json").write_text(json.dumps([{"query": "Who painted \x1b[2J Guernica?", "should_trigger": False}]))
    hub, url = Hub(tmp_path, {}), environment["SKILLHUB_MODEL_URL"]
    model.will_call("create-event", title="Dentist")
    ran = hub.run("eval", "skills", "--repeats", "2", "--junit", "out/junit.xml", SKILLHUB_MODEL_URL=url)
    assert (ran.returncode, ran.stderr) == (1, "Error: 1 passed, 1 failed in 1 skill.\n")
    assert ("FAIL  diary: Book the dentist (1/2)" in ran.stdout, "\x1b" in ran.stdout) == (True, False)
    report = ElementTree.parse(tmp_path / "out" / "junit.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("2", "1")
    assert "It called no tool." in report.find("testsuite/testcase/failure").text

    (folder / "evals.json").write_text(json.dumps({"evals": [BOOKS | {"checks": [{"never_called": "create-events"}]}]}))
    ran = hub.run("eval", "skills", "skills/diary", "--triggers-only")
    assert "diary: warning: evals/evals.json" in ran.stdout
    assert (ran.returncode, ran.stdout.splitlines()[-1]) == (0, "1 passed, 1 skipped in 1 skill.")
    assert "pass --triggers-only" in hub.run("eval", "skills").stderr
    (folder / "evals.json").write_text('{"evals": [{"id": 4}]}')
    for command, status in (("eval", 1), ("check", 0)):
        ran = hub.run(command, "skills")
        assert (ran.returncode, "evals/evals.json: Case 4 cannot run: prompt: it is missing" in ran.stdout) == (
            status,
            True,
        )
