import json
import re

import pytest

from skillhub.providers import Json, ProviderError
from skillhub.providers.calls import MAX_CALLS
from tests.providers.wire import assemble, call, delta, events, read

TEA, RICE = '{"q":"tea"}', '{"q":"rice"}'
BOTH = [("find", TEA), ("find", RICE)]
SIGNATURE = {"google": {"thought_signature": "c2ln"}}

CASES = {
    "OpenAI interleaves pieces by index": (
        [
            call("find", "", index=0, id="a"),
            call("find", RICE[:4], index=1, id="b"),
            call(None, TEA, index=0),
            call(None, RICE[4:], index=1),
        ],
        BOTH,
    ),
    "Ollama gives each call index 0": (
        [call("find", TEA, index=0, id="a1"), call("find", RICE, index=0, id="b2")],
        BOTH,
    ),
    "whole calls with one index and no ids": ([call("find", TEA, index=0), call("find", RICE, index=0)], BOTH),
    "parallel calls share an id": ([call("find", TEA, index=0, id="a"), call("find", RICE, index=1, id="a")], BOTH),
    "with no index or id a name starts a call": (
        [call("find", TEA[:3]), call(None, TEA[3:]), call("find", RICE, id="")],
        BOTH,
    ),
    "with no index an id finds its call": (
        [call("find", "", id="a"), call("find", RICE, id="b"), call(None, TEA, id="a")],
        BOTH,
    ),
    "a reused index continues its newest call": (
        [call("find", TEA, index=0, id="a"), call("find", "", index=0, id="b"), call(None, RICE, index=0)],
        BOTH,
    ),
    "LM Studio sends the name in pieces": (
        [call("fi", "", index=0, id=4815), call("nd", "", index=0), call(None, TEA, index=0)],
        [("find", TEA)],
    ),
    "the id and name repeat in each piece": (
        [call("find", '{"q":', index=0, id="a"), call("find", '{"r":1}}', index=0, id="a")],
        [("find", '{"q":{"r":1}}')],
    ),
    "the id comes late": ([call("find", "", index=0), call(None, TEA, index=0, id="a")], [("find", TEA)]),
    "Mistral sends an object": ([call("find", {"q": "té"})], [("find", '{"q": "té"}')]),
    "empty arguments are an empty object": ([call("now", " "), call("now")], [("now", "{}"), ("now", "{}")]),
    "invalid JSON is not repaired": ([call("find", '{"q":')], [("find", '{"q":')]),
    "empty fragments are not calls": ([call("", "", index=0), call(id="a"), delta(tool_calls=[None])], []),
    "a finish of stop keeps the calls": ([call("find", TEA), delta("stop")], [("find", TEA)]),
    "a finish of tool_calls invents none": ([delta("tool_calls")], []),
}


@pytest.mark.parametrize(("chunks", "expected"), CASES.values(), ids=list(CASES))
def test_calls_are_assembled(chunks: list[Json], expected: list[tuple[str, str]]) -> None:
    assert [(made.name, made.arguments) for made in assemble(*chunks).calls] == expected


def test_a_missing_id_is_invented_and_a_given_one_kept() -> None:
    first, second, third = assemble(call("a"), call("b"), call("c", id="web_search:0")).calls
    assert re.fullmatch("[A-Za-z0-9]{9}", first.id)
    assert first.id != second.id
    assert third.id == "web_search:0"


@pytest.mark.parametrize(
    "chunks",
    [
        [call("find", TEA, id="a", extra_content=SIGNATURE)],
        [call("find", TEA, id="a"), call(extra_content=SIGNATURE)],
        [call(extra_content=SIGNATURE), call("find", TEA, id="a")],
    ],
    ids=["with the call", "after it", "before it"],
)
def test_geminis_signature_stays_with_its_call(chunks: list[Json]) -> None:
    calls = assemble(*chunks, call("find", RICE, id="b"), delta("stop")).calls
    assert [made.opaque for made in calls] == [{"extra_content": SIGNATURE}, {}]


@pytest.mark.parametrize(
    ("finish", "word"),
    [("length", "length"), ("model_length", "length"), ("content_filter", "filter"), ("content_filter: X", "filter")],
)
def test_no_call_survives_an_answer_cut_short(finish: str, word: str) -> None:
    reply = assemble(delta(content="So"), call("find", TEA), delta(finish), delta("stop"))
    assert (reply.text, reply.calls) == ("So", ())
    assert word in reply.cut_short


@pytest.mark.parametrize(
    "body",
    [
        events(call("find", '{"q":"hal')),
        events(call("find", TEA), delta("")),
        events(call("find", TEA), delta("tool_calls"), call("find", '{"q":"hal')),
        events(call("find", TEA), delta("tool_calls"))[:-9],
        events(delta(content="So"), delta(content="")),
    ],
    ids=["inside arguments", "empty finish", "after an earlier finish", "inside an event", "Ollama fails"],
)
def test_a_stream_with_no_finish_and_no_done_is_an_error(body: bytes) -> None:
    with pytest.raises(ProviderError, match="cut its answer off"):
        read([body])


def test_parsed_arguments_hold_no_nul_or_lone_surrogate() -> None:
    (made,) = assemble(call("fi\0nd", r'{"q":"\u0000 \uD83D \ud83d\ude00 \\u0000"}', id="\0")).calls
    assert json.loads(made.arguments) == {"q": "\ufffd \ufffd 😀 \\u0000"}
    assert (made.name, made.id) == ("fi\ufffdnd", "\ufffd")


def test_the_number_of_calls_is_bounded() -> None:
    assert len(assemble(*[call("now")] * MAX_CALLS).calls) == MAX_CALLS
    with pytest.raises(ProviderError, match="tool calls at once"):
        assemble(*[call("now")] * (MAX_CALLS + 1))
