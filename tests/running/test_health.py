"""Health data in real processes, on both databases."""

from contextlib import closing

import psutil
import pytest

from tests.skillformat.test_public_skills import DATA
from tests.support.files import zipped
from tests.support.health import export, steps
from tests.support.people import Clerk, states
from tests.support.processes import eventually

SMALL = export(steps(4000, "09 08:00"), steps(3900, "09 08:05", source="Watch"))


def started(person, data):
    reply = person.http.post(f"{person.hub.url}/api/v1/health/upload", content=data)
    assert reply.status_code == 202, reply.text
    return f"health/imports/{reply.json()['id']}"


def ended(person, path):
    return eventually(lambda: (job := person.ok("GET", path))["state"] != "working" and job, seconds=90)


def test_an_upload_past_the_usual_limit_is_imported_asked_about_and_deleted(ada, model):
    padded = SMALL.replace(b"</HealthData>", b"<Other/>".ljust(1000) * 9000 + b"</HealthData>")
    assert ended(ada, started(ada, padded))["new_days"] == 1
    ada.submit("/privacy/health/allow")
    ada.switch(next(each["id"] for each in ada.ok("GET", "skills?q=health")["items"] if each["name"] == "health"), True)
    model.will_call("health-query", metric="steps", start="2020-03-01", end="2020-03-31")
    state = (chat := ada.chat()).send("How many steps did I take in March 2020?")
    assert (states(state), "4,000 in all" in model.results[0]) == (["done"], True)
    assert '<svg class="plot"' in ada.pages.get(f"/chats/{chat.id}").text
    ada.ok("DELETE", "health")
    assert ada.ok("GET", "health")["metrics"] == {}


def test_an_import_goes_on_after_a_crash(new_hub):
    hub = new_hub().start()
    with closing(Clerk(hub)) as clerk:
        ada = clerk.add()
    path = started(ada, zipped({"export.xml": SMALL.replace(b"</HealthData>", b"<a/>" * 500_000 + b"</HealthData>")}))
    eventually(lambda: psutil.Process(hub.processes[-1].pid).children() or ada.ok("GET", path)["state"] == "done")
    hub.stop()
    hub.backdate("health_import", "touched_at", "working")
    hub.start()
    assert ended(ada, path)["state"] == "done"
    assert ada.ok("GET", "health/days?metric=steps")["days"] == {"2020-03-09": 4000}


@pytest.mark.skipif(not DATA.is_dir(), reason="The public skill files are not on this machine.")
def test_phoneclaws_skills_run_unchanged(ada, model):
    for name in ("health", "translate"):
        ada.add_skill((DATA / "phoneclaw" / name / "SKILL.en.md").read_text())
    ended(ada, started(ada, SMALL))
    ada.submit("/privacy/health/allow")
    calls = {
        "health-activity-summary": {},
        "health-query": {"metric": "steps", "range": "latest"},
        "health-report": {"days": 7},
    }
    for tool, arguments in calls.items():
        model.will_call(tool, **arguments)
        assert states(ada.chat().send("/health please")) == ["done"]
        assert "4,000" in model.results[0]
    ada.chat().send("/translate please")
    assert model.offered == []
