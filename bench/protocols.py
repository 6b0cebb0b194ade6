"""What each model protocol costs the web process: python -m bench.protocols"""

import asyncio
import json
import multiprocessing
import socket
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing
from typing import Any

import psutil
from aiohttp import web

from skillhub.providers import AssistantMessage, Client, Endpoint, Prompt, UserMessage
from skillhub.providers.turns import Message

TOKENS, TURNS, SECONDS_A_TOKEN = 300, 20, 0.02
HISTORY: list[Message] = [UserMessage("A question. " * 20), AssistantMessage("An answer. " * 100)] * 10
PROMPT = Prompt("Be brief.", [*HISTORY, UserMessage("And now?")])
# By path: the events before the text, one token, and the events after.
STREAMS: dict[str, tuple[list[Any], Any, list[Any]]] = {
    "/v1/chat/completions": (
        [],
        {"choices": [{"index": 0, "delta": {"content": "word "}}]},
        [{"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}],
    ),
    "/v1/responses": ([], {"type": "response.output_text.delta", "delta": "word "}, [{"type": "response.completed"}]),
    "/v1/messages": (
        [{"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}],
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "word "}},
        [{"type": "message_delta", "delta": {"stop_reason": "end_turn"}}, {"type": "message_stop"}],
    ),
}


async def answer(request: web.Request) -> web.StreamResponse:
    before, token, after = STREAMS[request.path]
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for event in [*before, *[token] * TOKENS, *after]:
        await response.write(f"event: {event.get('type', 'message')}\ndata: {json.dumps(event)}\n\n".encode())
        await asyncio.sleep(SECONDS_A_TOKEN)
    return response


def serve(listener: socket.socket) -> None:
    app = web.Application()
    app.router.add_post("/{path:.*}", answer)
    web.run_app(app, sock=listener, print=None)


async def measure(endpoint: Endpoint) -> str:
    arrivals: list[float] = []
    memory, began = psutil.Process().memory_info().rss, time.monotonic()
    async with aclosing(Client()) as client:
        await client.complete(endpoint, PROMPT, lambda _: arrivals.append(time.monotonic()))
        grown, cpu = psutil.Process().memory_info().rss - memory, time.process_time()
        replies = await asyncio.gather(*(client.complete(endpoint, PROMPT, lambda _: None) for _ in range(TURNS)))
        cpu = time.process_time() - cpu
    assert {reply.text for reply in replies} == {"word " * TOKENS}
    return (
        f"{endpoint.api}: {cpu / TURNS * 1000:.1f} ms of CPU a turn; "
        f"first use adds {grown / 2**20:.0f} MB and waits {arrivals[0] - began:.2f} s"
    )


def run(endpoint: Endpoint) -> str:
    return asyncio.run(measure(endpoint))


if __name__ == "__main__":
    spawn = multiprocessing.get_context("spawn")
    with socket.create_server(("127.0.0.1", 0)) as listening:
        url = f"http://127.0.0.1:{listening.getsockname()[1]}/v1"
        spawn.Process(target=serve, args=(listening,), daemon=True).start()
        with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as fresh:  # So that each pays for its own imports.
            print(
                *fresh.map(run, [Endpoint(url, "m", api=api) for api in ("chat", "responses", "anthropic")]), sep="\n"
            )
