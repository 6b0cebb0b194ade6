import json
from dataclasses import replace

import anthropic
import pytest

from skillhub.providers import AssistantMessage, Call, Endpoint, ProviderError, ToolSpec, UserMessage
from skillhub.providers.connections import anthropic_version
from tests.providers.wire import HELLO
from tests.support.protocols import Thought, Use

WITH_TOOLS = replace(HELLO, tools=[ToolSpec("find", "Finds.", {})])
BUDGET = {"thinking": {"type": "enabled", "budget_tokens": 10_000}}


def thoughts(request):
    return [block["thinking"] for each in request["messages"] for block in each["content"] if "thinking" in block]


def test_the_answer_may_be_as_long_as_the_model_allows_within_reason(claude):
    claude.ask(HELLO)
    claude.ask(HELLO, options=BUDGET)
    assert claude.run(claude.client.window(claude.endpoint)) == 200_000
    claude.ask(HELLO)
    claude.ask(HELLO, options={"max_tokens": 50})
    claude.model.max_tokens = 128_000
    claude.run(claude.client.window(replace(claude.endpoint, model="older-1")))
    claude.ask(HELLO, model="older-1")
    assert [request["max_tokens"] for request in claude.model.requests] == [8192, 18_192, 20_000, 50, 32_000]


def test_the_base_address_works_without_v1(claude):
    assert claude.ask(HELLO, url=claude.model.origin).text == "All done."
    assert claude.run(claude.client.window(replace(claude.endpoint, url=claude.model.origin))) == 200_000


def test_tools_system_text_and_history_are_marked_for_the_cache(claude):
    claude.ask(WITH_TOOLS)
    (body,) = claude.model.requests
    assert [each["cache_control"] for each in (body, body["system"][0], body["tools"][-1])] == [
        {"type": "ephemeral"}
    ] * 3


def test_a_history_with_calls_but_no_tools_forbids_calls_and_marks_failures(claude):
    step = AssistantMessage("", (Call("a", "find", "{}"), Call("b", "find", "{}")), ("Found.", "Error: denied."))
    claude.ask(replace(HELLO, messages=[*HELLO.messages, step]), options={"tool_choice": {"type": "any"}})
    (body,) = claude.model.requests
    assert body["tool_choice"] == {"type": "none"}
    assert [block["is_error"] for block in body["messages"][-1]["content"]] == [False, True]


def test_thinking_that_is_bound_to_its_prompt_is_sent_only_while_that_prompt_stands(claude):
    claude.model.binds, prompt = True, WITH_TOOLS
    for at, system in enumerate(["09:00", "09:00", "09:01", "09:01", "09:02"]):
        claude.model.will_say(Thought(f"t{at}"), Use("find", {}))
        prompt = replace(prompt, system=system)
        prompt = claude.then(prompt, claude.ask(prompt))
    # The third request is refused. From then on the client knows.
    assert [thoughts(request) for request in claude.model.requests] == [[], ["t0"], ["t0", "t1"], [], ["t2"], []]
    assert len(claude.model.objections) == 1


def test_a_thinking_budget_waits_until_another_models_step_is_over(claude):
    foreign = [*HELLO.messages, AssistantMessage("", (Call("a", "find", "{}"),), ("Found.",))]
    claude.ask(replace(WITH_TOOLS, messages=foreign), options=BUDGET)
    prompt = replace(WITH_TOOLS, messages=[*foreign, UserMessage("More")])
    claude.model.will_say(Thought("Hm."), Use("find", {}))
    claude.ask(claude.then(prompt, claude.ask(prompt, options=BUDGET)), options=BUDGET)
    assert ["thinking" in request for request in claude.model.requests] == [False, True, True]


def test_the_stand_in_misses_thinking_that_is_left_out(claude):
    claude.model.will_say(Thought("Hm."), Use("find", {}))
    reply = claude.ask(WITH_TOOLS)
    del reply.opaque["parts"][0]
    with pytest.raises(ProviderError, match="it is missing"):
        claude.ask(claude.then(WITH_TOOLS, reply))


def test_arguments_with_names_that_anthropic_refuses_are_renamed_and_back(claude):
    schema = {"properties": {"$filter": {}, "page[size]": {}, "q": {}}, "required": ["$filter"]}
    prompt, sent = replace(HELLO, tools=[ToolSpec("find", "", schema)]), {"_filter": "é", "page_size_": 5, "q": 1}
    claude.model.will_say(Use("find", sent))
    reply = claude.ask(prompt)
    assert json.loads(reply.calls[0].arguments) == {"$filter": "é", "page[size]": 5, "q": 1}
    claude.ask(claude.then(prompt, reply))
    body = claude.model.requests[-1]
    assert (body["messages"][1]["content"][0]["input"], body["tools"][0]["input_schema"]["required"]) == (
        sent,
        ["_filter"],
    )


@pytest.mark.parametrize("reason", ["pause_turn", "schema_enforcement_failed", "model_context_window_exceeded"])
def test_no_call_runs_after_any_other_stop_reason(claude, reason):
    claude.model.will_say(Use("find", {}), stop=reason)
    reply = claude.ask(WITH_TOOLS)
    assert reply.calls == ()
    assert reason in reply.cut_short or "window is full" in reply.cut_short


def test_an_unknown_model_is_named(claude):
    claude.model.will_fail(404, "not_found_error", "model: strict")
    with pytest.raises(ProviderError, match="has no model named strict"):
        claude.ask(HELLO)


def test_anthropic_gets_its_sdks_version_unless_that_would_refuse_an_option():
    def version(url, **options):
        return anthropic_version(Endpoint(url, "claude", api="anthropic", options=options))

    sdk = anthropic.Anthropic(api_key="unused")
    assert version("https://api.anthropic.com", max_tokens=9) == sdk.default_headers["anthropic-version"]
    assert version("https://api.anthropic.com", temperature=0) == version("https://gateway.example") == "2023-06-01"
