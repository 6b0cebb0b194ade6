import json

import pytest

from skillhub.providers import Json, ProviderError
from tests.providers.wire import DONE, assemble, call, delta, events, read

HI = events(delta(content="Hi"))
FRAMINGS = {
    "CRLF": (HI + DONE).replace(b"\n", b"\r\n"),
    "CR": (HI + DONE).replace(b"\n", b"\r"),
    "no space after the colon": (HI + DONE).replace(b"data: ", b"data:"),
    "comments and other fields": b": OPENROUTER PROCESSING\n\nid: 1\nevent: chunk\n" + HI + b"data: ping\n\n" + DONE,
    "a byte order mark": b"\xef\xbb\xbf" + HI + DONE,
    "data on several lines": b'data: {"choices":\r\ndata: [{"delta":{"content":"Hi"}}]}\r\n\r\n' + DONE,
    "no last blank line": HI + b"data: [DONE]",
    "a finish and no DONE": HI + events(delta("stop")),
    "events after DONE": HI + DONE + HI,
    "a second choice": HI + events({"choices": [{"index": 1, "delta": {"content": "Ho"}}]}) + DONE,
    "one JSON completion": b"\n " + json.dumps({"choices": [{"message": {"content": "Hi"}}]}).encode(),
}


@pytest.mark.parametrize("body", FRAMINGS.values(), ids=list(FRAMINGS))
def test_framing(body: bytes) -> None:
    assert read([body]).text == "Hi"
    assert read(bytes([byte]) for byte in body).text == "Hi"


def test_unicode_line_separators_do_not_end_a_line() -> None:
    text = "a\u2028b\u0085c\u2029d"
    assert read([f"data: {json.dumps(delta(content=text), ensure_ascii=False)}\n\n".encode(), DONE]).text == text


def contents(*pieces: object) -> list[Json]:
    return [delta(content=piece) for piece in pieces]


TEXTS = {
    "null and empty content": ([delta(role="assistant", content=None), *contents("", "Hi")], "Hi", ""),
    "a refusal is text": ([delta(refusal="No.")], "No.", ""),
    "reasoning": ([delta(reasoning="Hm"), delta(content="Hi")], "Hi", "Hm"),
    "both reasoning fields count once": ([delta(reasoning="Hm", reasoning_content="Hm")], "", "Hm"),
    "Mistral's parts": (
        contents([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}, {"type": "text", "text": "Hi"}]),
        "Hi",
        "Hm",
    ),
    "a think block": (contents("<think>Hm</think>\n\nHi"), "Hi", "Hm"),
    "a think block a letter at a time": (contents(*"\n<think>a <b> c</think>\n Hi you"), "Hi you", "a <b> c"),
    "a think block never closed": (contents("<think>Hm, let me see"), "", "Hm, let me see"),
    "a later think tag is text": (contents("Use ", "<think>a</think>"), "Use <think>a</think>", ""),
    "a tag that only starts alike": (contents(" <th", "ead>"), " <thead>", ""),
    "an answer that ends while it could be a tag": (contents("<"), "<", ""),
    "NUL and lone surrogates": (contents("a\0", "\udc00b\ud83d", "c\ud83d"), "a\ufffd\ufffdb\ufffdc\ufffd", ""),
    "a surrogate pair in two chunks": (contents("a\ud83d", "", "\ude00"), "a😀", ""),
}


@pytest.mark.parametrize(("chunks", "text", "reasoning"), TEXTS.values(), ids=list(TEXTS))
def test_text_and_reasoning(chunks: list[Json], text: str, reasoning: str) -> None:
    reply = assemble(*chunks)
    assert (reply.text, reply.reasoning) == (text, reasoning)


def test_invalid_utf8_is_replaced() -> None:
    assert read([HI.replace(b"Hi", b"H\xff"), DONE]).text == "H\ufffd"


def test_usage_comes_after_the_finish() -> None:
    assert assemble(delta("stop"), {"choices": [], "usage": {"total_tokens": 9}}).usage == {"total_tokens": 9}


def test_reasoning_content_is_kept_only_if_it_was_sent() -> None:
    pieces = [delta(reasoning_content=piece) for piece in ("", "H", "m\0", None)]
    assert assemble(*pieces).opaque == {"reasoning_content": "Hm\ufffd"}
    assert assemble(delta(reasoning_content="")).opaque == {"reasoning_content": ""}
    assert assemble(delta(reasoning="Hm", reasoning_content=None)).opaque == {}


def test_reasoning_details_are_rejoined_into_signed_blocks() -> None:
    text = {"type": "reasoning.text", "index": 0}
    sealed = [{"type": "reasoning.encrypted", "index": 0, "data": data} for data in "xy"]
    fragments = [text | {"text": "H", "signature": ""}, text | {"text": "m"}, text | {"signature": "s"}, *sealed]
    reply = assemble(*(delta(reasoning_details=[fragment]) for fragment in fragments))
    assert reply.opaque == {"reasoning_details": [text | {"text": "Hm", "signature": "s"}, *sealed]}


def test_one_json_completion_may_hold_calls() -> None:
    calls = [{"id": "same", "function": {"name": name, "arguments": ""}} for name in "ab"]
    body = {"choices": [{"message": {"content": None, "tool_calls": calls}}], "usage": {"total_tokens": 9}}
    reply = read([json.dumps(body).encode()])
    assert ([made.name for made in reply.calls], reply.usage) == (["a", "b"], {"total_tokens": 9})


FAILURES = {
    "OpenRouter": (events({"error": {"code": 502, "message": "Upstream fell over"}, **delta("error")}), "fell over"),
    "LM Studio": (events({"error": "Model crashed"}), "Model crashed"),
    "Mistral": (events({"object": "error", "message": "Busy"}), "Busy"),
    "Gemini": (events([{"error": {"message": "Busy"}}]), "Busy"),
    "inside a choice": (events({"choices": [{"error": {"message": "Busy"}}]}), "Busy"),
    "only a finish": (events(delta("error")), "reported an error"),
    "after the finish": (events(delta("tool_calls"), {"error": "Busy"}), "Busy"),
    "a named event": (b"event: error\ndata: Busy\n\n", "Busy"),
    "older llama.cpp": (b'error: {"code":500,"message":"Busy"}\n\n', "Busy"),
    "a damaged chunk": (b'data: {"choices":[{"del\n\n', "damaged"),
}


@pytest.mark.parametrize(("body", "cause"), FAILURES.values(), ids=list(FAILURES))
def test_an_error_inside_the_stream_fails_the_reply(body: bytes, cause: str) -> None:
    with pytest.raises(ProviderError, match=cause):
        read([events(call("find", "{}")), body, DONE])


MILLION = "x" * 1_000_000
OVERSIZED = {
    "a line": [b"data: "] + [MILLION.encode()] * 9,
    "an event": [f"data: {MILLION}\n".encode()] * 9,
    "a JSON body": [b"{"] + [MILLION.encode()] * 9,
    "text": [events(delta(content=MILLION))] * 3,
    "reasoning": [events(delta(reasoning=MILLION))] * 3,
    "details": [events(delta(reasoning_details=[{"data": MILLION}]))] * 21,
    "arguments": [events(call("find", MILLION, index=0))] * 3,
}


@pytest.mark.parametrize("pieces", OVERSIZED.values(), ids=list(OVERSIZED))
def test_size_is_bounded(pieces: list[bytes]) -> None:
    with pytest.raises(ProviderError, match="too long"):
        read(pieces)
