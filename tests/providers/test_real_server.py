"""llama.cpp's server speaks all three protocols. Its model is tiny, so this proves only the plumbing."""

import asyncio
import json
import shutil
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

import pytest

from skillhub.providers import AssistantMessage, Client, ContextExceeded, Endpoint, Image, Prompt, ToolSpec, UserMessage
from skillhub.providers.llama import LlamaServers
from tests.support.processes import unavailable
from tests.support.tiny_model import WEIGHTS

CITY = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
BOOK = Prompt("Be brief.", [UserMessage("Book a hotel in Paris")], [ToolSpec("hotels.book", "Books a room.", CITY)])
pytestmark = pytest.mark.parametrize("api", ["chat", "responses", "anthropic"])


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    if not WEIGHTS.exists():
        unavailable("`make tiny-model` fetches the model for this test")
    folder = tmp_path_factory.mktemp("models")
    (folder / "tiny.gguf").symlink_to(WEIGHTS)
    shutil.copy(Path(__file__).parents[1] / "browser" / "tool_template.jinja", folder / "tiny.jinja")
    with asyncio.Runner() as runner:
        server = runner.run(LlamaServers().serving(folder / "tiny.gguf"))
        yield server
        server.process.stdin.close()
        runner.run(server.process.wait())


@pytest.fixture
def endpoint(real, api):
    return Endpoint(real.url, "tiny", real.key, api=api)


def ask(endpoint, prompt, tokens, **options):
    async def complete():
        async with aclosing(Client()) as client:
            return await client.complete(replace(endpoint, options=options), prompt, lambda _: None)

    options |= {"temperature": 0, "max_output_tokens" if endpoint.api == "responses" else "max_tokens": tokens}
    return asyncio.run(complete())


def test_a_call_is_streamed_and_its_history_is_accepted(endpoint):
    forced = {"tool_choice": {"type": "any"} if endpoint.api == "anthropic" else "required"}
    reply = ask(endpoint, BOOK, 200, parallel_tool_calls=False, **forced)
    assert (reply.calls[0].name, json.loads(reply.calls[0].arguments)) == ("hotels.book", {"city": "Paris"})
    step = AssistantMessage("On it.", reply.calls, ("Booked.",), reply.opaque, endpoint.identity)
    after = ask(endpoint, replace(BOOK, messages=[*BOOK.messages, step, UserMessage("Thanks")]), 3)
    assert after.usage["prompt_tokens"] > reply.usage["prompt_tokens"] > 100
    assert "length limit" in after.cut_short


def test_a_model_that_cannot_see_answers_from_the_text(endpoint):
    question = UserMessage("Hello", (Image("image/png", b"\x89PNG"),))
    assert ask(endpoint, Prompt("", [question]), 3).text


def test_an_overflow_names_the_window(endpoint):
    with pytest.raises(ContextExceeded) as caught:
        ask(endpoint, Prompt("", [UserMessage("1 2 " * 5000)]), 3)
    assert caught.value.window == 8192
