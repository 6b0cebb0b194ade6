"""The strict model and the receiving server. Each misbehaves when told to, and records what it saw."""

import asyncio
import itertools
import json
import random
import re
from collections import deque

from aiohttp import web

from tests.support.servers import LoopbackServer, call_delta, delta, objection

END = "end."
MESSAGE = re.compile(r"(m\d+-\d+) (\w+)")  # Its name, and what the model is to do: say, read, write or two.


class Unreliable(LoopbackServer):
    def __init__(self, seed, happened):
        self.dice, self.happened, self.due, self.busy = random.Random(seed), happened, deque(), 0
        super().__init__()

    def next_fault(self):
        """A fault counts only once a request has met it."""
        if self.due:
            self.happened(fault := self.due.popleft())
            return fault.partition("-")[2]
        return None

    async def handle(self, request):
        self.busy += 1
        try:
            return await self.answer(request)
        except ConnectionError:
            return web.Response()
        finally:
            self.busy -= 1


class Receiver(Unreliable):
    """It acts first and misbehaves afterwards, which is when a repeat would do harm."""

    def __init__(self, seed, happened):
        self.actions, self.refused = [], set()
        super().__init__(seed, happened)

    async def answer(self, request):
        title = (await request.json())["title"] if request.method == "POST" else None
        if title:
            self.actions.append(title)
        match self.next_fault():
            case "hang":
                await asyncio.Event().wait()
            case "fail":
                self.refused.add(title)
                return web.Response(status=self.dice.choice([429, 500, 502, 503]), text="Out of order")
            case "cut":
                if self.dice.random() < 0.5:
                    response = web.StreamResponse(headers={"Content-Length": "100"})
                    await response.prepare(request)
                    await response.write(b'{"ok"')
                request.transport.abort()
                return web.Response()
        await asyncio.sleep(self.dice.choice([0, 0, 0.3, 1]))
        return web.json_response({"ok": True})


class Model(Unreliable):
    """Every reply and every call that it proposes is unique, so each can be traced."""

    def __init__(self, seed, happened, receiver):
        self.receiver, self.serials, self.objections, self.blind = receiver, itertools.count(), [], []
        self.sent = {}  # By a reply's first word.
        super().__init__(seed, happened)
        self.url = f"{self.origin}/v1"

    async def answer(self, request):
        if request.path == "/v1/models":
            return web.json_response({"object": "list", "data": [{"id": "strict"}]})
        if request.path != "/v1/chat/completions":
            raise web.HTTPNotFound
        body = await request.json()
        if problem := objection(body):
            self.objections.append(problem)
            return web.json_response({"error": {"message": problem}}, status=400)
        fault = self.next_fault()
        if fault == "fail":
            return web.json_response({"error": {"message": "Out of order"}}, status=self.dice.choice([400, 429, 500]))
        serial = next(self.serials)
        words = [f"r{serial}", *(f" w{at}" for at in range(self.dice.randint(2, 6))), f" {END}"]
        parts = [*words, *(calls := self._calls(body["messages"], serial)), delta("tool_calls" if calls else "stop")]
        if fault:  # Before the last word, or in the middle of a call's arguments.
            parts = [
                *words[: self.dice.randrange(len(words))],
                *[call_delta(0, "create-event", '{"title": "ha')] * bool(calls),
            ]
        return await self._stream(request, words[0], parts, fault)

    def _calls(self, messages, serial):
        asked = max(at for at, each in enumerate(messages) if each["role"] == "user")
        if any(each["role"] == "tool" for each in messages[asked:]):
            return []
        name, wish = MESSAGE.findall(messages[asked]["content"])[-1]
        if any(title.startswith(f"{name}/") for title in self.receiver.actions):
            self.blind.append(name)
        writes = [("create-event", {"title": f"{name}/{serial}{letter}"}) for letter in "ab"]
        calls = {"say": [], "read": [("list-events", {})], "write": writes[:1], "two": [("list-events", {}), *writes]}
        return [call_delta(at, *call) for at, call in enumerate(calls[wish])]

    async def _stream(self, request, name, parts, fault):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        pause = self.dice.choice([0, 0, 0.05, 0.3])
        for part in parts:
            if isinstance(part, str):
                self.sent[name] = self.sent.get(name, "") + part
            await response.write(
                f"data: {json.dumps(delta(content=part) if isinstance(part, str) else part)}\n\n".encode()
            )
            await asyncio.sleep(pause)
        if fault == "hang":
            await asyncio.Event().wait()
        elif fault and self.dice.random() < 0.5:
            request.transport.close()  # Otherwise the stream ends in good order, but with no finish reason.
        return response
