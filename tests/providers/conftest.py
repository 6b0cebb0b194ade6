import asyncio
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from skillhub.providers import AssistantMessage, Client, Endpoint
from tests.support.anthropic_model import AnthropicModel
from tests.support.protocols import KEY
from tests.support.responses_model import ResponsesModel


class Talk:
    """One client and one stand-in, for tests with no event loop of their own."""

    def __init__(self, model, run):
        self.model, self.run, self.client = model, run, Client()
        self.endpoint = Endpoint(model.url, "strict", KEY, api=model.api)
        self.shown, self.notices = [], []

    def ask(self, prompt, **changes):
        endpoint = replace(self.endpoint, **changes)
        return self.run(self.client.complete(endpoint, prompt, self.shown.append, lambda: self.notices.append(1)))

    def then(self, prompt, reply, *more, results=None):
        """The prompt of the next step."""
        results = results or ("ok",) * len(reply.calls)
        step = AssistantMessage(reply.text, reply.calls, results, reply.opaque, self.endpoint.identity)
        return replace(prompt, messages=[*prompt.messages, step, *more])


@pytest.fixture
def talk_to():
    with asyncio.Runner() as runner, ExitStack() as stack:

        def start(kind):
            talk = Talk(stack.enter_context(closing(kind())), runner.run)
            stack.callback(lambda: runner.run(talk.client.aclose()))
            return talk

        yield start


@pytest.fixture(params=[AnthropicModel, ResponsesModel], ids=["anthropic", "responses"])
def talk(request, talk_to):
    talk = talk_to(request.param)
    yield talk
    assert talk.model.objections == []


@pytest.fixture
def claude(talk_to):
    return talk_to(AnthropicModel)


@pytest.fixture
def gpt(talk_to):
    return talk_to(ResponsesModel)
