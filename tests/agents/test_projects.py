import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from skillhub.chat import actions as chats
from skillhub.chat import consumer, projects
from skillhub.chat.models import Chat
from skillhub.chat.setup import Setup
from skillhub.chat.toolbox import Toolbox
from skillhub.library import actions as library
from tests.agents.steps import active, answer, make_agent, send, skill_text, told


@pytest.fixture
def project(ada):
    return projects.create_project("Trip", actor=ada)


@pytest.fixture
def chat(ada, project):
    return chats.create_chat(actor=ada, project=project)


def test_a_skill_that_is_off_cannot_be_reached_in_any_way(ada, project, chat, flights, weather):
    for name in "abcdefg":
        library.create_skill(skill_text(f"Zz{name}"), actor=ada, enabled=True)
    projects.set_skill(project, flights, False)
    assert active(turn := send(chat, "flights")) == []
    assert flights.pk not in turn.runners_up
    assert send(chat, "/flights").notice == "Flights is switched off in this chat's project."
    assert "flights" not in ada.client.get(f"/chats/suggestions?chat={chat.pk}&q=fli").text
    turn, fresh = send(chat, "hello"), Chat.objects.get(pk=chat.pk)
    found = Toolbox(fresh, turn).named("search_skills").tool
    assert ["flights" in found.run(None, {"query": "flights"}), "weather" in found.run(None, {"query": "weather"})] == [
        False,
        True,
    ]
    assert answer(turn, "", ("load_skill", '{"name": "flights"}'))[0].state == "refused"
    assert active(send(chats.create_chat(actor=ada), "flights")) == ["Flights"]


def test_a_plain_chat_is_resolved_without_a_query(ada, django_assert_num_queries):
    chat = chats.create_chat(actor=ada)
    with django_assert_num_queries(0):
        assert Setup(chat).resolved.is_open


def test_a_chat_overrides_its_project_and_goes_back(ada, project, chat, flights, weather):
    library.set_enabled(flights, False, actor=ada)
    agent, path = make_agent(ada, weather), f"chats/{chat.pk}/settings"
    ada.api("patch", f"projects/{project.pk}", {"tools": False, "agent": agent.pk, "skills": {flights.pk: True}})
    system, tools = told(send(chat, "hi"))
    assert (system.split("\n")[0], tools) == ("You plan trips.", [])
    assert ada.api("patch", path, {"tools": True, "agent": "none"}).json() == {
        "project": project.pk,
        "tools": {"value": True, "source": "chat"},
        "agent": {"value": None, "source": "chat"},
        "skills": {str(flights.pk): {"value": True, "source": "project"}},
    }
    assert [each["reason"] for each in send(chat, "hi").skills] == ["The project Trip switches it on."]
    ada.api("patch", path, {"skills": {flights.pk: False}})
    assert active(send(chat, "hi")) == []
    back = ada.api("patch", path, {"tools": None, "agent": None, "skills": {flights.pk: None}}).json()
    assert (back["tools"], back["agent"]["source"]) == ({"value": False, "source": "project"}, "project")
    assert "Tools off (from the project)" in ada.client.get(f"/chats/{chat.pk}").text


def test_the_page_overrides_tools_only_when_the_switch_differs(ada, project):
    projects.set_tools(project, False)
    chat_id = uuid.uuid4()

    def request(action, tools):
        sent = consumer.Request(action=action, id=uuid.uuid4(), text="hi", tools=tools, project=project.pk)
        consumer.carry_out(sent, chat_id, ada)
        return Chat.objects.get(pk=chat_id, project=project).tools

    assert [request("send", False), request("configure", None), request("configure", True)] == [None, None, True]


def test_deleting_a_project_keeps_its_chats_and_can_be_undone(ada, project, chat):
    projects.set_tools(project, False)
    assert "Undo" in ada.client.post(f"/projects/{project.pk}/delete", follow=True).text
    assert str(chat.pk) in ada.client.get("/chats").text
    settings = ada.api("get", f"chats/{chat.pk}/settings").json()
    assert (settings["project"], settings["tools"]["source"]) == (None, "default")
    ada.client.post(f"/projects/{project.pk}/restore")
    assert ada.api("get", f"chats/{chat.pk}/settings").json()["project"] == project.pk
    project.delete()
    assert Chat.objects.get().project is None


def test_the_second_id_of_a_request_is_checked(ada, join, project, flights):
    eve, agent = join("eve"), make_agent(ada)
    hers, mine = chats.create_chat(actor=eve), projects.create_project("Mine", actor=eve)
    for body in ({"project": project.pk}, {"agent": agent.pk}):
        assert eve.api("post", "chats", body).status_code == 404
        assert eve.api("patch", f"chats/{hers.pk}/settings", {"tools": False, **body}).status_code == 404
        assert eve.client.post(f"/chats/{hers.pk}/settings", body).status_code == 404
        assert eve.client.post("/chats/begin", body).status_code == 404
        assert eve.client.get("/", body).status_code == 404
        with pytest.raises(consumer.Conflict):
            consumer.carry_out(consumer.Request(action="send", id=uuid.uuid4(), text="hi", **body), uuid.uuid4(), eve)
    for body in ({"agent": agent.pk}, {"skills": {flights.pk: True}}):
        assert eve.api("post", "projects", {"name": "New", **body}).status_code == 404
    assert eve.client.post(f"/projects/{mine.pk}/skills/{flights.pk}", {"state": "on"}).status_code == 404
    assert eve.client.post(f"/projects/{mine.pk}/chats/{chats.create_chat(actor=ada).pk}").status_code == 404
    assert (list(eve.chat_set.values_list("tools", "project")), eve.project_set.count()) == ([(None, None)], 1)


@pytest.mark.parametrize(("name", "cause"), [(" TRIP ", "already have"), ("  ", "1 to 100"), ("x" * 101, "1 to 100")])
def test_a_bad_name_is_refused(ada, project, name, cause):
    assert cause in ada.api("post", "projects", {"name": name}).json()["detail"]


def test_pages_take_the_same_queries_however_much_there_is(ada, project, chat, flights):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for path in ("/projects", f"/projects/{project.pk}", f"/chats/{chat.pk}/settings", "/agents"):
                assert ada.client.get(path).status_code == 200
        return len(made)

    def add(number):
        chats.create_chat(actor=ada, project=projects.create_project(f"P{number}", actor=ada))
        projects.set_skill(project, skill := library.create_skill(skill_text(f"S{number}"), actor=ada), True)
        make_agent(ada, skill, name=f"A{number}")

    add(0)
    queries()
    few = queries()
    for number in range(1, 5):
        add(number)
    assert queries() == few
