import pytest
from django.core.exceptions import ValidationError

from skillhub.chat import actions as chats
from skillhub.chat import permissions, projects
from skillhub.chat.toolbox import Toolbox
from skillhub.connectors.models import ChatModel
from skillhub.library import actions as library
from skillhub.library import agents
from skillhub.library.models import Skill
from skillhub.skillformat.agents import AgentFile, Mention, parse_agent
from skillhub.tools.base import ToolError
from skillhub.tools.built_in import BUILT_IN
from tests.agents.steps import active, answer, make_agent, send, skill_text, told


@pytest.mark.parametrize("text", ["plain", "a: b # c", "--- x", "旅行 (3)", '"quoted" \\', "yes", "- item", "{a}"])
def test_an_agent_reads_back_as_written(text):
    file = AgentFile(f"n {text}", f"{text}\n---\nskills:\n  - x (9)", text, Mention(1, text), (Mention(2, text),))
    assert parse_agent(file.text) == file


def test_the_prompt_is_the_role_then_each_skill(ada, flights, weather):
    agent = make_agent(ada, weather, flights)
    system, tools = told(send(chats.create_chat(actor=ada, agent=agent), "hello"))
    block = "=== ACTIVE SKILL: {0} ===\nDescription: All about {1}.\nDo {1} well.\n" + "=" * 36
    assert system.startswith(
        f"You plan trips.\n\n{block.format('Weather', 'weather')}\n\n{block.format('Flights', 'flights')}\n\n"
    )
    shown = ada.api("get", f"agents/{agent.pk}").json()
    assert (shown["prompt"], shown["tools"], tools) == (system, tools, ["web_search", "book"])
    assert Skill.objects.filter(owner=ada).count() == 3


def test_it_reaches_nothing_but_its_skills_tools(ada, flights, weather):
    permissions.set_for_every_chat(next(each.ref for each in BUILT_IN if each.name == "http_fetch"), True, actor=ada)
    library.set_enabled(flights, False, actor=ada)
    turn = send(chats.create_chat(actor=ada, agent=make_agent(ada, flights), pinned=[weather]), "/weather weather")
    assert (active(turn), told(turn)[1]) == (["Flights"], ["book"])
    assert turn.notice == "Weather is not a skill of the agent Travel, which uses no other."
    asked = [("load_skill", '{"name": "weather"}'), ("http_fetch", '{"url": "https://a.example"}'), ("book", "{}")]
    assert [call.state for call in answer(turn, "", *asked)] == ["refused", "refused", "pending"]


@pytest.mark.parametrize("change", ["drop the skill", "delete the agent", "switch the skill off"])
def test_a_waiting_call_is_checked_again(ada, flights, change):
    chat = chats.create_chat(actor=ada, agent=(agent := make_agent(ada, flights)))
    (call,) = answer(turn := send(chat, "go"), "", ("book", "{}"))
    assert Toolbox(chat, turn).offer_for(call).name == "book"
    if change == "drop the skill":
        agents.change_agent(agent, AgentFile("Travel", "You talk."), actor=ada)
    elif change == "delete the agent":
        library.delete_skill(agent, actor=ada)
    else:
        projects.set_skill(chat, flights, False)
    chat.refresh_from_db()
    with pytest.raises(ToolError, match="no longer allowed"):
        Toolbox(chat, turn).offer_for(call)


def test_a_chat_whose_agent_is_gone_does_not_fall_back_to_all_skills(ada, flights):
    chat = chats.create_chat(actor=ada, agent=(agent := make_agent(ada)))
    assert "Undo" in ada.client.post(f"/agents/{agent.pk}/delete", follow=True).text
    with pytest.raises(ValidationError, match="agent was deleted"):
        send(chat, "flights")
    ada.client.post(f"/agents/{agent.pk}/restore")
    assert active(send(chat, "flights")) == []
    Skill.objects.filter(pk=agent.pk).delete()
    with pytest.raises(ValidationError, match="agent was deleted"):
        send(chat, "flights")
    assert "no longer available" in ada.client.get(f"/chats/{chat.pk}").text
    ada.client.post(f"/chats/{chat.pk}/settings", {"agent": ""})
    assert active(send(chat, "flights")) == ["Flights"]


def test_its_model_is_the_chats_and_is_never_swapped_silently(ada):
    _, local = (ChatModel.objects.create(name=name) for name in ("cloud", "local"))
    agent = make_agent(ada, model=local)
    assert send(chats.create_chat(actor=ada, agent=agent), "hi").model == local
    local.delete()
    with pytest.raises(ValidationError, match="local, was removed"):
        send(chats.create_chat(actor=ada, agent=agent), "hi")


def test_an_agent_is_no_skill_and_takes_no_skills_name(ada, flights):
    agent = make_agent(ada, flights, name="Flights")
    assert [each["id"] for each in ada.api("get", "skills?q=flights").json()["items"]] == [flights.pk]
    assert [each["id"] for each in send(chats.create_chat(actor=ada), "/flights").skills] == [flights.pk]
    assert ada.api("put", f"skills/{agent.pk}", {"text": skill_text("x")}).status_code == 404
    assert ada.api("post", "agents", {"name": "B", "role": "r", "skills": [agent.pk]}).status_code == 404
    renamed = ada.api("put", f"agents/{agent.pk}", {"name": "Trips", "role": "r"}).json()
    assert ada.api("get", "agents").json()["items"] == [renamed]


def test_bad_input_is_named_and_the_text_is_kept(ada, join, flights):
    make_agent(ada)
    for typed, cause in [({"name": "travel"}, "already have an agent"), ({"name": "?!"}, "letter or digit")]:
        page = ada.client.post("/agents/new", {"role": "My <long> role", "skills": [flights.pk], **typed}).text
        assert cause in page
        assert "My &lt;long&gt; role</textarea>" in page
        assert f'value="{flights.pk}" checked' in page
    assert "50,000" in ada.api("post", "agents", {"name": "B", "role": "x" * 50_001}).json()["detail"]
    assert join("eve").api("post", "agents", {"name": "B", "role": "r", "skills": [flights.pk]}).status_code == 404
    assert ada.api("get", "agents").json()["count"] == 1


def test_a_save_over_a_newer_version_asks_first(ada):
    agent = make_agent(ada)
    agents.change_agent(agent, AgentFile("Travel", "Second."), actor=ada)
    page = ada.client.post(f"/agents/{agent.pk}", {"name": "Travel", "role": "Third.", "based_on": 1}).text
    assert "saved somewhere else" in page
    assert 'name="based_on" value' not in page
    assert ada.api("get", f"agents/{agent.pk}").json()["role"] == "Second."


def test_starters_come_from_examples_with_the_chip_first(ada, flights):
    ChatModel.objects.create(name="m")
    more = "examples: [Cheap <b>hotels</b>]\nchip_prompt: Find me a room\nchip_label: Rooms\n"
    chinese = skill_text("酒店", more="chip_prompt: 找个房间\nchip_label: 房间\n").encode()
    hotels = library.create_skill(
        skill_text("Hotels", more=more), files={"SKILL.zh.md": chinese}, actor=ada, enabled=True
    )

    def starters(query=""):
        return [each[:2] for each in ada.client.get(f"/{query}").context["starters"]]

    cheap = "Cheap <b>hotels</b>"
    assert starters() == [("Flights", "/flights "), ("Rooms", "/hotels Find me a room"), (cheap, f"/hotels {cheap}")]
    assert "<b>hotels" not in ada.client.get("/").text
    with_agent = f"?agent={make_agent(ada, hotels).pk}"
    assert starters(with_agent) == [("Rooms", "Find me a room"), (cheap, cheap)]
    type(ada).objects.filter(pk=ada.pk).update(language="zh-hans")
    assert starters(with_agent) == [("房间", "找个房间")]
