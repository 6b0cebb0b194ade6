"""A paced client reads many tokens at once, and waits for nothing but text."""

import asyncio
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from skillhub.providers import Client, Endpoint, Prompt, ProviderError, UserMessage

WORDS = [{"content": f"{number} "} for number in range(200)]
TEXT = "".join(each["content"] for each in WORDS)


def ask(deltas, shown, *, is_cut_off=False):
    """The reply, and how many pauses it took."""
    pauses = []

    async def stream(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for delta in deltas:
            await response.write(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode())
            for _ in range(5):  # Time enough for a client that reads each token.
                await asyncio.sleep(0)
        if is_cut_off:
            request.transport.close()
        else:
            await response.write_eof(b"data: [DONE]\n\n")
        return response

    async def run():
        (app := web.Application()).router.add_post("/v1/chat/completions", stream)
        async with TestServer(app) as server:
            client, endpoint = Client(), Endpoint(str(server.make_url("/v1")), "any")
            try:
                prompt = Prompt("", [UserMessage("Hi")])
                return await client.complete(endpoint, prompt, shown.append, pace=lambda: pauses.append(1) or 0.1)
            finally:
                await client.aclose()

    return asyncio.run(run()), len(pauses)


def test_tokens_gather_between_reads_and_none_is_lost():
    reply, pauses = ask(WORDS, shown := [])
    assert reply.text == "".join(shown) == TEXT
    assert 0 < pauses < len(WORDS) / 2


def test_a_call_is_never_kept_waiting():
    pieces = [{"name": "add", "arguments": ""}, *({"arguments": each} for each in '{"a": 1}')]
    reply, pauses = ask([{"tool_calls": [{"index": 0, "id": "c", "function": each}]} for each in pieces], [])
    assert (reply.calls[0].arguments, pauses) == ('{"a": 1}', 0)


def test_text_that_gathered_before_a_cut_is_kept():
    with pytest.raises(ProviderError, match="cut its answer off"):
        ask(WORDS, shown := [], is_cut_off=True)
    assert "".join(shown) == TEXT
