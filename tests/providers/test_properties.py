import json
import random
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import pairwise

import orjson

from skillhub.providers import AssistantMessage, Prompt, ProviderError, ToolSpec
from skillhub.providers.diagnosis import from_response
from skillhub.providers.request import request_body
from skillhub.providers.values import encode
from tests.providers.wire import DONE, ENDPOINT, assemble, call, delta, events, read

SCALARS = [None, True, 0, 1, -1, 429, 2**70, float("nan"), "", "a", "\0", "\ud83d", "\ude00", "<think>", "{}", "#"]
SCALARS += ["stop", "length", "reasoning.text"]
# The keys that belong below each key, so that junk reaches every depth of the parser.
BELOW = {
    "chunk": ["choices", "choices", "usage"],
    "choices": ["delta", "delta", "message", "finish_reason", "index"],
    "delta": [
        "content",
        "refusal",
        "reasoning",
        "reasoning_content",
        "reasoning_details",
        "tool_calls",
        "extra_content",
    ],
    "message": ["content", "tool_calls", "detail"],
    "content": ["text", "thinking"],
    "reasoning_details": ["type", "index", "text", "signature", "id"],
    "tool_calls": ["index", "id", "function", "extra_content"],
    "function": ["name", "arguments"],
    "error": ["error", "message", "code", "type", "detail", "loc", "metadata", "n_ctx"],
    "schema": ["$ref", "properties", "type", "items", "default", "description"],
}
LISTS = ("choices", "tool_calls", "reasoning_details", "content", "thinking", "detail", "loc")


def junk(dice: random.Random, key: str, depth: int = 6, *, listed: bool = False) -> object:
    if depth == 0 or dice.random() < (0.15 if key in BELOW else 0.7):
        return dice.choice(SCALARS)
    if not listed and dice.random() < (0.8 if key in LISTS else 0.1):
        return [junk(dice, key, depth, listed=True) for _ in range(dice.randrange(3))]
    return {name: junk(dice, name, depth - 1) for name in dice.choices(BELOW.get(key, ["text", "\0", "$ref"]), k=3)}


def test_any_chunking_gives_the_same_reply() -> None:
    dice = random.Random(1)
    chunks = [delta(content=piece) for piece in ("<thi", "nk>é</th", "ink>", "会\u2028議", "😀")]
    chunks += [call("find", '{"q":', index=0, id="a"), call(None, '"茶"}', index=0), delta("stop")]
    lines = [f"data: {json.dumps(chunk, ensure_ascii=False)}" for chunk in chunks]
    expected = assemble(*chunks)
    for _ in range(300):
        end = dice.choice(["\n", "\r", "\r\n"])
        body = "".join(f"{line}{end}: ping{end}{end}" for line in lines).encode() + DONE
        cuts = sorted(dice.choices(range(len(body)), k=dice.randrange(200)))
        assert read(body[start:stop] for start, stop in pairwise([0, *cuts, len(body)])) == expected


def test_junk_gives_a_provider_error_or_a_reply_that_can_be_stored_and_replayed() -> None:
    dice = random.Random(2)
    for _ in range(1500):
        chunks = [junk(dice, "chunk") for _ in range(3)]
        with suppress(ProviderError):
            reply = read([dice.choice([events(*chunks) + DONE, json.dumps(chunks[0]).encode()])])
            stored = json.dumps(asdict(reply), allow_nan=False)
            orjson.loads(stored)  # Refuses a lone surrogate.
            assert "\\u0000" not in stored
            message = AssistantMessage(reply.text, reply.calls, (), reply.opaque, ENDPOINT.identity)
            encode(request_body(ENDPOINT, Prompt("", [message])))


def test_junk_errors_give_a_storable_sentence() -> None:
    dice = random.Random(3)
    for _ in range(500):
        body = json.dumps(junk(dice, "error")).encode()
        error = from_response(replace(ENDPOINT, key="a"), dice.choice([400, 404, 429, 500]), {}, body)
        assert b"\0" not in str(error).encode()


def test_junk_schemas_can_be_sent() -> None:
    dice = random.Random(4)
    for _ in range(500):
        tool = ToolSpec("find", "", {"properties": {"q": junk(dice, "schema")}})
        encode(request_body(ENDPOINT, Prompt("", [], [tool]), ollama=True))


def test_deep_nesting_is_not_a_crash() -> None:
    for depth in (200, 1000, 100_000):
        nested = b'{"a":' * depth + b"1" + b"}" * depth
        chunks = call("find", "@", extra_content="@"), delta(reasoning_details=["@"]) | {"usage": "@"}
        with suppress(ProviderError):
            read([events(*chunks).replace(b'"@"', nested), DONE])
