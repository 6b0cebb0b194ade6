"""The built-in skill in a running Skillhub, with a stand-in for SearXNG."""

from contextlib import closing

import pytest

from tests.support.people import Clerk, states
from tests.web.standins import SearchEngines


@pytest.fixture
def reader(clerk, model):
    person = clerk.add()
    person.switch_on_web_research()
    return person


@pytest.mark.parametrize(
    "message", ["Was steht auf https://tea.example/a?", "www.tea.example", "Search the web for tea"]
)
def test_a_link_or_a_request_to_search_brings_the_skill(reader, model, message):
    reader.chat().send(message)
    assert {"web_search", "http_fetch"} <= set(model.offered)
    assert "as a Markdown link" in model.system


def test_follow_ups_keep_the_skill_until_the_topic_changes(reader, model, service):
    chat = reader.chat()
    model.will_say("I can open that page.")
    chat.send(f"I found {service.origin}/page")
    for follow_up in ("go ahead", "fetch it", "Yes, please fetch it now."):
        model.will_call("http_fetch", url=f"{service.origin}/page")
        assert states(chat.send(follow_up))[-1] == "done"
    assert len(service.received) == 3
    chat.send("Write me a short poem about autumn leaves falling in a quiet garden")
    assert "http_fetch" not in model.offered


def test_a_post_waits_for_approval(reader, model, service):
    model.will_call("http_fetch", url=service.origin, method="POST", body={"a": 1})
    state = (chat := reader.chat()).send(f"Send a to {service.origin}")
    assert (states(state), service.received) == (["pending"], [])
    assert (states(chat.approve(state["calls"][0])), service.bodies) == (["done"], [{"a": 1}])


def test_after_private_data_a_search_asks_and_only_its_results_open_freely(
    new_hub, environment, model, service, elsewhere
):
    with closing(SearchEngines()) as engines:
        engines.reset()
        engines.pages = [("Tea", f"{elsewhere.origin}/tea", "All about tea")]
        hub = new_hub(environment | {"SKILLHUB_SEARXNG_URL": f"{engines.origin}/searx"}).start()
        with closing(Clerk(hub)) as clerk:
            ada = clerk.add().add_diary(service)
        ada.switch_on_web_research()
        model.will_call("list-events")
        model.will_call("web_search", query="tea")
        model.will_call("http_fetch", url=f"{elsewhere.origin}/tea")
        model.will_call("http_fetch", url=f"{elsewhere.origin}/tea?diary=dentist")
        state = (chat := ada.chat()).send("/diary /web-research Read up on today's topic")
        assert (states(state), engines.asked) == (["done", "pending"], [])
        assert states(chat.approve(state["calls"][1])) == ["done", "done", "done", "pending"]
        assert [each.target for each in elsewhere.received] == ["/tea"]


def test_a_long_text_with_a_nul_is_saved_and_read_on_whichever_database(reader, model, service):
    service.replies["/page"] = {"text": "a\0" + "b" * 20_000 + "The end."}
    model.will_call("http_fetch", url=f"{service.origin}/page")
    model.will_call("http_fetch", url=f"{service.origin}/page", offset=19_800)
    first, second = reader.chat().send(f"Read {service.origin}/page")["calls"]
    assert ("\n\nabb" in first["result"], second["result"][-9:], len(service.received)) == (True, "bThe end.", 1)
