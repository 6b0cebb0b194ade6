"""Saving a shortcut, and running it from its pages and the API."""

import uuid

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from skillhub.chat import actions as chats
from skillhub.chat.models import Chat, Project, Turn
from skillhub.connectors.models import ChatModel
from skillhub.library import actions as library
from skillhub.library import agents
from skillhub.shortcuts import actions, running
from skillhub.shortcuts.models import Run, Shortcut
from tests.support.planting import answer, skill_text


@pytest.fixture
def skill(ada):
    return library.create_skill(skill_text("tone", "Be brief"), actor=ada, enabled=True)


def test_a_run_is_a_new_chat_with_the_shortcuts_settings(ada, make, skill):
    ChatModel.objects.create(name="first")
    model, project = ChatModel.objects.create(name="second"), Project.objects.create(owner=ada, name="Work")
    agent = agents.create_agent(agents.compose("Editor", "Edit.", "", None, [skill]), actor=ada)
    shortcut = make("{input} and {x}, {input}", model=model.pk, project=project.pk, agent=agent.pk, skills=[skill.pk])
    sent = {"input": "A\r\n{input}", "request_id": uuid.uuid4()}
    first, again = (ada.client.post(f"/shortcuts/{shortcut.pk}/run", sent) for _ in range(2))
    chat, turn = Chat.objects.get(), Turn.objects.get()
    assert first.url == again.url == f"/chats/{chat.pk}"
    assert (chat.model, chat.project, chat.agent_id, chat.pinned) == (model, project, agent.pk, [skill.pk])
    assert (turn.text, turn.skills[0]["id"]) == ("A\n{input} and {x}, A\n{input}", skill.pk)
    assert not chat.holds_outside_text


def test_a_link_only_shows_what_it_would_send(ada, make):
    path = f"/shortcuts/{make('Summarise {input}').pk}/run"
    page = ada.client.get(path, {"input": "</textarea><b>Hi\u202e"}).text
    assert ("&lt;/textarea&gt;" in page, "U+202E" in page, "<b>" in page) == (True, True, False)
    (elsewhere := Client(enforce_csrf_checks=True)).force_login(ada)
    assert (elsewhere.post(path, {"input": "Hi"}).status_code, Chat.objects.count()) == (403, 0)
    ada.client.post(path, {"input": "Hi", "linked": "True"})
    assert (Run.objects.get().cause, Chat.objects.get().holds_outside_text) == ("link", True)


def test_the_api_runs_with_an_input_and_gives_the_answer(ada):
    body = {"name": "Sum", "prompt": "Summarise {input}", "default_input": "the news", "tools": False}
    schedule = {"repeat": "weekly", "weekdays": [5, 1, 1], "time": "09:30"}
    made = ada.api("post", "shortcuts", body | {"schedule": schedule}).json()
    assert (made["schedule"]["weekdays"], made["takes_input"], bool(made["next_at"])) == ([1, 5], True, True)
    path = f"shortcuts/{made['id']}"
    run = ada.api("post", f"{path}/runs", {"input": "this mail"}).json()
    answer(chat := Chat.objects.get(pk=run["chat"]), "Short.")
    assert (chat.tools, chat.holds_outside_text, chat.turns.get().text) == (False, True, "Summarise this mail")
    ended = ada.api("get", f"{path}/runs/{run['id']}").json()
    assert (ended["state"], ended["answer"], ada.notifications.count()) == ("done", "Short.", 0)
    assert ada.api("post", f"{path}/runs").status_code == 202
    assert (Turn.objects.last().text, ada.api("get", f"{path}/runs").json()["count"]) == ("Summarise the news", 2)
    assert ada.api("put", f"{path}/paused", {"paused": True}).json()["next_at"] is None
    assert ada.api("put", path, body).json()["paused"] is False
    assert [ada.api(verb, path).status_code for verb in ("delete", "get")] == [204, 404]
    assert ada.api("post", f"{path}/restore").json()["name"] == "Sum"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": " "}, "Give it a name"),
        ({"name": "TAKEN"}, "already have"),
        ({"prompt": "a" * 20_001}, "20,000"),
        ({"default_input": "x"}, "takes no input"),
        ({"prompt": "{input}", "schedule": {"repeat": "hourly", "minute": 0}}, "needs an input"),
        ({"schedule": {"repeat": "weekly", "time": "09:00"}}, "day of the week"),
        ({"schedule": {"repeat": "daily", "time": "09:00", "day": 3}}, "has no day"),
        ({"schedule": {"repeat": "daily", "time": "09:00+02:00"}}, "own time zone"),
        ({"schedule": {"repeat": "once", "time": "09:00", "date": "2130-02-30"}}, "date"),
        ({"schedule": {"repeat": "once", "time": "23:59", "date": "9999-12-31"}}, "Give a year"),
        ({"model": 2**62}, "model does not exist"),
        ({"promt": "Hi"}, "promt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_definition_names_the_cause(ada, make, change, cause):
    make(name="Taken")
    reply = ada.api("post", "shortcuts", {"name": "New", "prompt": "Hi"} | change)
    assert (reply.status_code, cause in reply.json()["detail"], Shortcut.objects.count()) == (422, True, 1), reply.text


def test_nothing_of_someone_elses_can_be_named(ada, join, skill):
    agent = agents.create_agent(agents.compose("Editor", "Edit.", "", None, []), actor=ada)
    project, bo = Project.objects.create(owner=ada, name="Work"), join("bo")
    for theirs in ({"skills": [skill.pk]}, {"agent": agent.pk}, {"project": project.pk}):
        assert bo.api("post", "shortcuts", {"name": "a", "prompt": "b"} | theirs).status_code == 422
    chats.send_message(chats.create_chat(actor=ada), "Private")
    assert bo.client.get("/shortcuts/new", {"message": Turn.objects.get().pk}).status_code == 404


@pytest.mark.parametrize(
    ("prompt", "given", "cause"),
    [("Hi", "x", "takes no input"), ("{input}", " ", "needs an input"), ("{input}" * 2000, "x" * 10**6, "200,000")],
    ids=["unwanted", "lacking", "long"],
)
def test_a_bad_input_starts_no_chat(ada, make, prompt, given, cause):
    assert cause in ada.client.post(f"/shortcuts/{make(prompt).pk}/run", {"input": given}).text
    assert not Chat.objects.exists()


def test_a_skill_that_is_switched_off_stays_off(ada, make, skill):
    path = make(skills=[skill.pk]).get_absolute_url()
    library.set_enabled(skill, False, actor=ada)
    assert "switched off, or gone" in ada.client.post(f"{path}/run").text
    assert "(switched off, or gone)" in ada.client.get(f"{path}/edit").text
    assert not Chat.objects.exists()


def test_the_form_starts_from_a_message_and_keeps_what_was_typed(ada, skill):
    chats.send_message(chats.create_chat(actor=ada), "/tone Plan <my> day")
    form = ada.client.get("/shortcuts/new", {"message": Turn.objects.get().pk}).context["form"]
    assert (form["prompt"].value(), form["skills"].value()) == ("/tone Plan <my> day", [skill.pk])
    typed = {"name": "Plan", "prompt": "Plan <my> day", "repeat": "monthly", "time": "07:15", "minute": "99"}
    page = ada.client.post("/shortcuts/new", typed).text
    assert ("Give the day of the month" in page, "Plan &lt;my&gt; day" in page) == (True, True)
    page = ada.client.post("/shortcuts/new", typed | {"day": "31", "tools": "False"}, follow=True).text
    assert "On day 31 of every month at 07:15" in page
    form = ada.client.get(f"{Shortcut.objects.get().get_absolute_url()}/edit").context["form"]
    assert ('value="07:15"' in str(form["time"]), '"False" selected' in str(form["tools"])) == (True, True)


def test_runs_at_once_and_the_history_are_limited(ada, make, monkeypatch):
    monkeypatch.setattr(running, "MAX_AT_ONCE", 2)
    monkeypatch.setattr(running, "RUNS_KEPT", 2)
    path = f"shortcuts/{make().pk}/runs"
    assert [ada.api("post", path).status_code for _ in range(3)] == [202, 202, 409]
    for chat in Chat.objects.all():
        answer(chat, "Done")
    ada.api("get", path)
    assert (ada.api("post", path).status_code, Run.objects.count(), Chat.objects.count()) == (202, 2, 3)


def test_a_deleted_shortcut_goes_after_a_day_and_leaves_its_chats(make, clock):
    running.run_now(shortcut := make(), "button")
    actions.delete_shortcut(shortcut)
    for moment, left in (("2020-03-03T07:00", 1), ("2020-03-03T09:00", 0)):
        clock(moment)
        actions.purge_deleted_shortcuts()
        assert (Shortcut.objects.count(), Chat.objects.count()) == (left, 1)


def test_the_pages_take_a_constant_number_of_queries(ada, make):
    first, counts = make(), set()
    for number in range(3):
        for shortcut in (first, make(name=str(number), schedule={"repeat": "daily", "time": "09:00"})):
            running.run_now(shortcut, "button")
        ada.client.get("/shortcuts")
        with CaptureQueriesContext(connection) as queries:
            ada.client.get("/shortcuts"), ada.client.get(first.get_absolute_url())
        counts.add(len(queries))
    assert len(counts) == 1
