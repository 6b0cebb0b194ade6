"""What the Anthropic and Responses protocols both do."""

import asyncio
import json
import traceback
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skillhub.providers import (
    AssistantMessage,
    Call,
    Client,
    ContextExceeded,
    Image,
    Prompt,
    ProviderError,
    ToolSpec,
    UserMessage,
)
from skillhub.providers.request import request_body
from tests.providers.wire import ENDPOINT, HELLO
from tests.support.pauses import let_pass
from tests.support.processes import free_port
from tests.support.protocols import KEY, Thought, Use
from tests.support.servers import objection

FIND = ToolSpec("notes.find", "Finds notes.", {"type": "object", "properties": {"q": {"type": "string"}}})
WITH_TOOLS = replace(HELLO, tools=[FIND])
TEA = Use("notes_find", {"q": "tea"})
AT_ONCE = {"retry-after-ms": "0"}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


def test_text_streams_and_tokens_are_counted_as_for_a_chat_completion(talk):
    talk.model.will_say("One\u2028two 汉字")
    reply = talk.ask(HELLO)
    assert (reply.text, reply.opaque.keys() - {"parts", "text"}, talk.notices) == ("One\u2028two 汉字", set(), [])
    assert "".join(talk.shown) == reply.text
    assert reply.usage == {
        "prompt_tokens": 129,
        "completion_tokens": 7,
        "total_tokens": 136,
        "prompt_tokens_details": {"cached_tokens": 100},
        "completion_tokens_details": {"reasoning_tokens": 2},
    }


def test_parallel_calls_come_back_in_order_under_their_real_names(talk):
    talk.model.will_say("Looking.", TEA, Use("notes_find", {"q": "rice"}), Use("notes_find", ""))
    reply = talk.ask(WITH_TOOLS)
    assert {call.name for call in reply.calls} == {"notes.find"}
    assert [json.loads(call.arguments) for call in reply.calls] == [{"q": "tea"}, {"q": "rice"}, {}]
    talk.ask(talk.then(WITH_TOOLS, reply, results=("green", "Error: none", "")))
    assert talk.model.results == ["green", "Error: none", ""]


@pytest.mark.parametrize("thought", [Thought("Tea, then."), Thought(), Thought(redacted=True)])
def test_reasoning_is_announced_and_goes_back_to_its_own_model_only(talk, thought):
    talk.model.will_say(thought, "Looking.", Thought(), TEA)
    reply = talk.ask(WITH_TOOLS)
    assert (reply.text, reply.reasoning, talk.notices) == ("Looking.", thought.text, [1])
    after = talk.then(WITH_TOOLS, replace(reply, opaque=json.loads(json.dumps(reply.opaque))))
    talk.ask(after)
    talk.ask(after, model="other")
    _, own, other = map(json.dumps, talk.model.requests)
    thoughts = [json.dumps(part) for part in reply.opaque["parts"][::2]]
    assert 0 < own.index(thoughts[0]) < own.index("Looking.") < own.rindex(thoughts[1]) < own.rindex("notes_find")
    assert not any(each in other for each in thoughts)


def test_reasoning_that_the_server_no_longer_accepts_is_left_out(talk):
    talk.model.will_say(Thought("Tea."), TEA)
    reply = talk.ask(WITH_TOOLS)
    part = reply.opaque["parts"][0]
    part["signature" if "signature" in part else "encrypted_content"] = "from another account"
    assert talk.ask(talk.then(WITH_TOOLS, reply)).text == "All done."
    assert len(talk.model.objections) == 1
    talk.model.objections.clear()


def test_a_call_id_that_comes_again_keeps_each_result_beside_its_call(talk):
    prompt = WITH_TOOLS
    for result in ("first", "second"):
        talk.model.will_say(Thought("Again."), replace(TEA, id="call_0"))
        prompt = talk.then(prompt, talk.ask(prompt), results=(result,))
    talk.ask(prompt)
    assert talk.model.results == ["first", "second"]


def test_a_chat_moves_between_all_three_protocols(claude, gpt):
    prompt = WITH_TOOLS
    for talk in (claude, gpt, claude, gpt):
        talk.model.will_say(Thought("Secret."), TEA)
        prompt = talk.then(prompt, talk.ask(prompt))
    plain = request_body(ENDPOINT, prompt)
    assert (claude.model.objections, gpt.model.objections, objection(plain)) == ([], [], "")
    assert (len(claude.model.results), len(gpt.model.results), "Secret" in str(plain)) == (2, 3, False)


TEXTS = st.sampled_from(["", " \n", "Hello", "half \ud83d", "Error: no"])
CALLS = st.builds(
    Call,
    st.sampled_from(["", "web_search:0", "x" * 80, "abcdefghi"]),
    st.sampled_from(["notes.find", "gone tool", ""]),
    st.sampled_from(["{}", '{"q":"hal', "[]", '{"q": 1e999}', '{"q": 123456789012345678901234567890}']),
)
QUESTIONS = st.builds(UserMessage, TEXTS, st.sampled_from([(), (Image("image/png", b"png"),)]), TEXTS)
REPLIES = st.builds(
    AssistantMessage, TEXTS, st.lists(CALLS, max_size=3).map(tuple), st.lists(TEXTS, max_size=3).map(tuple)
)


@settings(derandomize=True, max_examples=80, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(TEXTS, st.lists(QUESTIONS | REPLIES, max_size=5), QUESTIONS, st.lists(REPLIES, max_size=2), st.booleans())
def test_any_history_is_accepted(talk, system, earlier, question, replies, has_tools):
    messages = [*earlier, question, *replies]
    assert talk.ask(Prompt(system, messages, [FIND] * has_tools)).text == "All done."
    assert len(talk.model.results) == sum(len(getattr(each, "calls", ())) for each in messages)
    assert len(talk.model.images) == sum(len(getattr(each, "images", ())) for each in messages)


def test_alternatives_at_the_top_of_a_schema_become_plain_arguments(talk):
    either = [{"properties": {"id": {"type": "integer"}}, "required": ["id"]}, {"properties": {"url": {}}}]
    schema = {"oneOf": either, "allOf": [{"properties": {"why": {}}, "required": ["why"]}]}
    talk.ask(replace(HELLO, tools=[ToolSpec("open", "", schema)]))
    (tool,) = talk.model.requests[0]["tools"]
    sent = tool.get("input_schema") or tool["parameters"]
    assert (set(sent["properties"]), sent["required"]) == ({"id", "url", "why"}, ["why"])


@pytest.mark.parametrize(("ending", "notice"), [("at_limit", "length limit"), ("refusal", "refused|content filter")])
def test_no_call_runs_after_an_early_ending(talk, ending, notice):
    talk.model.will_say(Thought("Hm."), "So", TEA, stop=getattr(talk.model, ending))
    reply = talk.ask(WITH_TOOLS)
    assert (reply.text, reply.calls, reply.opaque) == ("So", (), {})
    assert any(words in reply.cut_short for words in notice.split("|"))


@pytest.mark.parametrize("cut", [2, 3, 4])
def test_a_stream_that_is_cut_fails_and_is_not_retried(talk, cut):
    talk.model.will_say("So", TEA, cut=cut)
    with pytest.raises(ProviderError, match="cut its answer off"):
        talk.ask(WITH_TOOLS)
    assert (talk.shown, len(talk.model.requests)) == (["So"], 1)


def test_overload_is_retried_only_before_the_first_token(talk, monkeypatch):
    monkeypatch.setattr("skillhub.providers.client.BACKOFF_SECONDS", 0)
    talk.model.will_fail(529, "overloaded_error", "Overloaded")
    talk.model.will_say(OVERLOADED)
    talk.model.will_say("So", TEA, OVERLOADED)
    with pytest.raises(ProviderError, match="is overloaded"):
        talk.ask(WITH_TOOLS)
    assert (talk.shown, len(talk.model.requests)) == (["So"], 3)


def test_a_rate_limit_is_tried_three_times_in_all(talk):
    for _ in range(4):
        talk.model.will_fail(429, "rate_limit_error", "Slow down", AT_ONCE)
    with pytest.raises(ProviderError, match="rate-limiting"):
        talk.ask(HELLO)
    assert len(talk.model.requests) == 3


@pytest.mark.parametrize(
    ("message", "window"),
    [
        ("prompt is too long: 210311 tokens > 200000 maximum", 200_000),
        ("input length and `max_tokens` exceed context limit: 199759 + 8192 > 200000, decrease input length", 200_000),
        ("Your input exceeds the context window of this model. Please adjust your input and try again.", None),
    ],
)
def test_an_overflow_names_the_window(talk, message, window):
    talk.model.will_fail(400, "invalid_request_error", message)
    with pytest.raises(ContextExceeded) as caught:
        talk.ask(HELLO)
    assert caught.value.window == window


def test_a_wrong_key_is_named_as_the_cause_and_never_shown(talk, caplog):
    caplog.set_level("DEBUG")
    with pytest.raises(ProviderError, match="did not accept the API key") as caught:
        talk.ask(HELLO, key=KEY + "x")
    assert "PLANTED" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_server_that_is_not_running_is_named(talk):
    with pytest.raises(ProviderError, match="could not be reached"):
        talk.ask(HELLO, url=f"http://127.0.0.1:{free_port()}/v1")


def test_an_address_that_cannot_be_read_is_named(talk):
    with pytest.raises(ProviderError, match="Check its base address"):
        talk.ask(HELLO, url="http://127.0.0.1.999\u2603/v1")


def test_silence_times_out_and_closes_the_connection(talk):
    def fall_silent(_):
        loop = asyncio.get_running_loop()
        loop.call_later(0.1, let_pass, loop, 62)

    talk.client = Client(silence_seconds=60)
    talk.model.will_say("So", talk.model.gate())
    with pytest.raises(ProviderError, match="silent for 60 seconds"):
        talk.run(talk.client.complete(talk.endpoint, HELLO, fall_silent))
    talk.run(asyncio.sleep(0))
    assert talk.model.abandoned.wait(10)


def test_cancelling_closes_the_connection(talk):
    async def stop_at_the_first_word():
        task = asyncio.create_task(talk.client.complete(talk.endpoint, HELLO, lambda _: task.cancel()))
        await asyncio.wait([task])
        return task.cancelled()

    talk.model.will_say("So", talk.model.gate())
    assert talk.run(stop_at_the_first_word())
    assert talk.model.abandoned.wait(10)


def test_nothing_from_the_environment_and_no_cookie_is_sent(talk, monkeypatch, elsewhere):
    for maker in ("ANTHROPIC", "OPENAI"):
        for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "PROFILE"):
            monkeypatch.setenv(f"{maker}_{name}", "ambient")
        monkeypatch.setenv(f"{maker}_CUSTOM_HEADERS", "X-Extra: ambient\nAuthorization: Bearer ambient")
        monkeypatch.setenv(f"{maker}_BASE_URL", elsewhere.origin)
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, elsewhere.origin)
    monkeypatch.setenv("no_proxy", "")
    talk.client = Client()
    assert talk.ask(HELLO).text == "All done."
    with pytest.raises(ProviderError, match="needs an API key"):
        talk.ask(HELLO, key="")
    assert not {"Authorization", "Cookie"} & set(talk.model.headers[1])
    assert ("ambient" in str(talk.model.headers), elsewhere.received) == (False, [])


def test_every_model_is_listed(talk):
    assert talk.run(talk.client.list_models(talk.model.url, KEY, api=talk.model.api)) == list(talk.model.names)
