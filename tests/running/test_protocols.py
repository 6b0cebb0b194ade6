"""Anthropic's and OpenAI's own protocols, through a running Skillhub."""

from contextlib import closing

import pytest

from tests.support.anthropic_model import AnthropicModel
from tests.support.people import Clerk, states, texts
from tests.support.protocols import KEY, Thought, Use
from tests.support.responses_model import ResponsesModel


@pytest.mark.parametrize("kind", [AnthropicModel, ResponsesModel], ids=["anthropic", "responses"])
def test_reasoning_survives_a_confirmation_and_a_restart(kind, new_hub, service):
    with closing(kind()) as model:
        settings = {"SKILLHUB_MODEL_URL": model.url, "SKILLHUB_MODEL_API": model.api, "SKILLHUB_MODEL_KEY": KEY}
        hub = new_hub(settings | {"SKILLHUB_INTERNAL_HOSTS": service.host}).start()
        with closing(Clerk(hub)) as clerk:
            chat = clerk.add().add_diary(service).chat()
        model.will_say(Thought("A write, so they will be asked."), "Adding it.", Use("create-event", {"title": "Tea"}))
        state = chat.send("/diary Put tea in my calendar")
        assert (states(state), service.received) == (["pending"], [])

        hub.restart()
        state = chat.approve(state["calls"][0])
        assert (state["status"], texts(state)[-1], service.bodies) == ("idle", "All done.", [{"title": "Tea"}])
        assert model.results == ['HTTP 200\n{"ok": true}']
        assert "A write, so they will be asked." in str(model.requests[-1])

        model.will_say("Half", Use("create-event", {"title": "Cut off"}), cut=3)
        assert chat.send("/diary Another")["status"] == "failed"
        model.will_say(Thought(), Use("create-event", {"title": "Stopped"}))
        assert chat.send("/diary Try again")["status"] == "waiting"
        chat.stop()
        assert texts(chat.send("Never mind"))[-1] == "All done."
        assert (model.objections, len(service.received)) == ([], 1)
        assert "Traceback" not in hub.log
        assert "PLANTED" not in hub.log + str(model.requests)
