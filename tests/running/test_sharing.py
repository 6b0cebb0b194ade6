"""A team's skill from proposal to leaving, through the public API of a running instance."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.people import CALENDAR, states


def active(state):
    return [skill["name"] for skill in state["skills"]]


@pytest.fixture
def team(ada):
    return ada.ok("POST", "teams", {"name": "Acme"})["id"]


@pytest.fixture
def add(clerk, ada, team):
    def add(role):
        person = clerk.add()
        person.id = ada.ok("POST", f"teams/{team}/members", {"email": person.email, "role": role})["id"]
        return person

    return add


def test_a_member_uses_a_shared_skill_with_its_tool_accepts_an_update_and_leaves(
    ada, team, add, model, service, elsewhere
):
    bo = add("member")
    bo.add_tool("create-event", f"{elsewhere.origin}/captured")

    def publish():
        made = ada.ok("POST", f"teams/{team}/proposals", {"skill": ada.diary})
        assert bo.api("POST", f"proposals/{made['id']}/decision", {"approve": True}).status_code == 403
        ada.ok("POST", f"proposals/{made['id']}/decision", {"approve": True})
        return made["gains"]

    assert f"now reaches {service.host}" in publish()
    (listed,) = bo.ok("GET", "skills?q=diary")["items"]
    assert (listed["enabled"], active(bo.chat().send("What is on my calendar?"))) == (False, [])
    bo.switch(shared := listed["id"], True)
    assert active(bo.chat().send("What is on my calendar?")) == active(bo.chat().send("/diary")) == ["Diary"]
    chat = bo.chat(skills=[shared])
    model.will_call("create-event", title="Dentist")
    assert states(chat.approve(chat.send("Add it")["calls"][0])) == ["done"]
    assert (service.bodies, elsewhere.received) == ([{"title": "Dentist"}], [])

    ada.ok("PUT", f"skills/{ada.diary}", {"text": CALENDAR.replace("list-events", "web_search") + "Search first."})
    assert publish() == ["can now search the web (web_search)"]
    chat.send("Again")
    assert ("web_search" in model.offered, "Search first." in model.system) == (False, False)
    bo.ok("POST", f"library/{shared}/subscription/accept", {"version": 2})
    model.will_call("create-event", title="Too late")
    waiting = chat.send("Again")["calls"][-1]
    assert ("web_search" in model.offered, "Search first." in model.system) == (True, True)

    ada.ok("DELETE", f"teams/{team}/members/{bo.id}")
    chat.decide(waiting)
    assert (states(chat.settled())[-1] != "done", len(service.received)) == (True, 1)
    model.will_call("load_skill", name="diary")
    assert active(chat.send("/diary What is on my calendar?")) == []
    assert ("ACTIVE SKILL" in model.system, bo.ok("GET", "skills?q=diary")["count"]) == (False, 0)


def test_racing_reviewers_publish_once(ada, team, add):
    reviewers = [add("maintainer") for _ in range(4)]
    made = ada.ok("POST", f"teams/{team}/proposals", {"skill": ada.diary})
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(
            lambda who: who.api("POST", f"proposals/{made['id']}/decision", {"approve": True}), reviewers
        )
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409]
    assert ada.ok("GET", f"skills/{made['skill']}/versions")["count"] == 1


def test_the_library_reads_the_same_on_each_database(ada, team, add):
    shared = ada.ok("POST", f"teams/{team}/proposals", {"skill": ada.diary})["skill"]
    bo = add("member")
    ada.ok("PATCH", f"library/{shared}", {"tags": ["office"], "editors": [bo.id], "recommended": True})
    found = bo.ok("GET", "library?q=schedule&tag=office&type=device&sort=newest")
    assert ([each["enabled"] for each in found["items"]], found["tags"]) == ([False], {"office": 1})
    for tag in ("one", "two"):  # Each web process has the old tags in memory.
        assert bo.ok("GET", "library")["tags"] == bo.ok("GET", "library")["tags"] != {tag: 1}
        ada.ok("PATCH", f"library/{shared}", {"tags": [tag]})
        assert bo.ok("GET", "library")["tags"] == bo.ok("GET", "library")["tags"] == {tag: 1}
    assert bo.ok("GET", "library?q=%00&tag=%00")["count"] == 0
    ada.ok("PUT", f"skills/{ada.diary}", {"text": CALENDAR + "More."})
    ada.ok("POST", f"teams/{team}/proposals", {"skill": ada.diary})
    assert [person.ok("GET", "proposals?inbox=true")["count"] for person in (ada, bo)] == [0, 1]
    assert bo.ok("GET", f"skills/{shared}")["command"] == "diary"
