import json
import re
from dataclasses import replace

import pytest

from skillhub.providers import AssistantMessage, Call, Endpoint, Json, Prompt, ToolSpec, UserMessage
from skillhub.providers.request import request_body
from skillhub.providers.schemas import plain_schema
from skillhub.providers.turns import Message
from skillhub.providers.values import encode
from tests.providers.wire import ENDPOINT, HELLO

ASK = UserMessage("Go")
FIND = Call("web_search:0", "find", '{"q": "tea"}')
STEP = AssistantMessage("", (FIND,), ("Found",))
TOOL = ToolSpec("find", "Finds.", {})
GEMINI = Endpoint("https://generativelanguage.googleapis.com/v1beta/openai", "gemini")
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
SKIPPED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def sent(*messages: Message, to: Endpoint = ENDPOINT) -> list[Json]:
    return list(request_body(to, Prompt("", messages))["messages"])


def calls_in(messages: list[Json]) -> list[Json]:
    return [call for message in messages for call in message.get("tool_calls", [])]


def test_a_plain_request_has_no_optional_field() -> None:
    assert request_body(ENDPOINT, HELLO) == {
        "model": "tiny",
        "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}],
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_options_add_fields_but_cannot_replace_ours() -> None:
    options = {"temperature": 0, "tool_choice": "required", "parallel_tool_calls": False}
    endpoint = replace(ENDPOINT, options=options | {"model": "x", "messages": [], "stream": False, "tools": [1]})
    with_tools = replace(HELLO, tools=[TOOL])
    assert request_body(endpoint, HELLO) == request_body(ENDPOINT, HELLO) | {"temperature": 0}
    assert request_body(endpoint, with_tools) == request_body(ENDPOINT, with_tools) | options


ORDERS = {
    "a user after a tool": ([ASK, STEP, ASK], "user assistant tool assistant user"),
    "an empty reply between them": ([ASK, STEP, AssistantMessage(""), ASK], "user assistant tool assistant user"),
    "two steps": ([ASK, STEP, STEP, AssistantMessage("Ok")], "user assistant tool assistant tool assistant"),
    "an empty reply between users": ([ASK, AssistantMessage(" "), ASK], "user"),
    "words and then a step": ([ASK, AssistantMessage("Ok"), STEP], "user assistant tool"),
    "the assistant first": ([AssistantMessage("Ok"), ASK], "user assistant user"),
}


@pytest.mark.parametrize(("messages", "roles"), ORDERS.values(), ids=list(ORDERS))
def test_the_sides_take_turns(messages: list[Message], roles: str) -> None:
    assert [message["role"] for message in sent(*messages)] == roles.split()


def test_merged_messages_keep_all_their_text() -> None:
    messages = sent(UserMessage("a"), UserMessage("b"), AssistantMessage("c"), AssistantMessage("d"))
    assert [message["content"] for message in messages] == ["a\n\nb", "c\n\nd"]


def test_reused_ids_become_unique_portable_and_stable() -> None:
    portable = replace(FIND, id="abcDEF123")
    history = (ASK, STEP, AssistantMessage("", (FIND, portable, portable, replace(FIND, id="")), tuple("abcd")))
    messages = sent(*history)
    ids = [call["id"] for call in calls_in(messages)]
    assert len(set(ids)) == 5
    assert all(re.fullmatch("[A-Za-z0-9]{9}", id_) for id_ in ids)
    results = [(message["tool_call_id"], message["content"]) for message in messages if message["role"] == "tool"]
    assert results == list(zip(ids, ["Found", *"abcd"], strict=True))
    assert sent(*history, STEP)[: len(messages)] == messages


def test_a_call_without_a_result_is_given_one() -> None:
    assert sent(ASK, replace(STEP, results=()))[-1]["content"].startswith("Error: ")


@pytest.mark.parametrize("arguments", ['{"q":', "[1]", "null", ""])
def test_a_broken_call_goes_back_in_a_form_that_servers_accept(arguments: str) -> None:
    (call,) = calls_in(sent(ASK, replace(STEP, calls=(Call("a", "no such.tool", arguments),))))
    assert call["function"] == {"name": "no_such_tool", "arguments": "{}"}


def test_tool_names_fit_the_pattern_and_stay_apart() -> None:
    real = ["a.b", "a_b", "a/b", "x" * 70 + "1", "x" * 70 + "2", "会议", "旅行"]
    step = replace(STEP, calls=(Call("a", "a.b", "{}"),))
    body = request_body(ENDPOINT, Prompt("", [ASK, step], [replace(TOOL, name=name) for name in real]))
    names = [tool["function"]["name"] for tool in body["tools"]]
    assert len(set(names)) == len(real)
    assert all(re.fullmatch("[A-Za-z0-9_-]{1,64}", name) for name in names)
    assert names[1] == "a_b"
    assert calls_in(body["messages"])[0]["function"]["name"] == names[0]


def test_opaque_fields_go_back_only_to_the_model_that_made_them() -> None:
    opaque = {"reasoning_content": "Hm", "reasoning_details": [{"data": "x"}]}
    step = AssistantMessage("", (replace(FIND, opaque=SIGNED),), ("Found",), opaque, ENDPOINT.identity)
    own = sent(ASK, step)[1]
    assert opaque.items() <= own.items()
    assert SIGNED.items() <= own["tool_calls"][0].items()
    assert sent(ASK, step, to=replace(ENDPOINT, model="other")) == sent(ASK, STEP)


def test_an_id_that_a_signature_names_is_kept() -> None:
    step = replace(STEP, opaque={"reasoning_details": [{"id": FIND.id}]}, made_by=ENDPOINT.identity)
    assert calls_in(sent(ASK, step))[0]["id"] == FIND.id


@pytest.mark.parametrize("endpoint", [GEMINI, ENDPOINT], ids=["direct", "behind a gateway"])
def test_gemini_is_told_which_calls_it_did_not_make(endpoint: Endpoint) -> None:
    own = AssistantMessage("", (replace(FIND, opaque=SIGNED), FIND), ("a", "b"), made_by=endpoint.identity)
    extras = [call.get("extra_content") for call in calls_in(sent(ASK, STEP, own, to=endpoint))]
    assert extras == [SKIPPED, SIGNED["extra_content"], None]
    assert calls_in(sent(ASK, STEP, to=GEMINI))[0]["extra_content"] == SKIPPED


def test_deepseek_gets_reasoning_content_on_every_assistant_message() -> None:
    messages = sent(ASK, STEP, ASK, to=Endpoint("https://api.deepseek.com", "deepseek-reasoner"))
    assert [message.get("reasoning_content") for message in messages] == [None, "", None, "", None]


def test_a_lone_surrogate_in_the_prompt_can_be_sent() -> None:
    body = encode(request_body(ENDPOINT, Prompt("a\ud83d", [])))
    assert json.loads(body)["messages"][0]["content"] == "a\ufffd"


def test_identity_ignores_the_key_and_repr_hides_it() -> None:
    keyed = replace(ENDPOINT, key="hunter2")
    assert keyed.identity == ENDPOINT.identity != replace(ENDPOINT, url="http://localhost:2/v1").identity
    assert "hunter2" not in repr(keyed)


def test_references_are_inlined_and_recursion_is_cut() -> None:
    node = {"type": "object", "description": "A node", "properties": {"next": {"$ref": "#/$defs/Node"}}}
    properties = {"definitions": {"$ref": "#/$defs/Node", "description": "Mine"}, "b": {"const": {"$ref": "data"}}}
    assert plain_schema({"$defs": {"Node": node}, "properties": properties}) == {
        "type": "object",
        "properties": {
            "definitions": {"type": "object", "description": "Mine", "properties": {"next": {"type": "object"}}},
            "b": {"const": {"$ref": "data"}},
        },
    }


def test_references_that_fan_out_stay_small() -> None:
    levels = {str(level): {"anyOf": [{"$ref": f"#/$defs/{level + 1}"}] * 9} for level in range(30)}
    assert len(json.dumps(plain_schema({"$defs": levels, "$ref": "#/$defs/0"}))) < 100_000


def test_limits_are_described_for_ollama() -> None:
    schema = {"properties": {"n": {"type": "integer", "description": "How many", "default": 5, "maximum": 9}}}
    assert plain_schema(schema)["properties"] == schema["properties"]
    described = plain_schema(schema, describe_limits=True)
    assert described["properties"]["n"]["description"] == "How many (default: 5, maximum: 9)"
