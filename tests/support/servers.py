"""Stand-ins for the world outside: a scripted model, and a service that records what it is sent."""

import asyncio
import json
import re
import threading
from collections import deque
from dataclasses import dataclass

from aiohttp import web


class LoopbackServer:
    def __init__(self):
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self.gates = []
        self._wait_for(self._start())

    def _wait_for(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    async def _start(self):
        app = web.Application(client_max_size=2**25)
        app.router.add_route("*", "/{path:.*}", self.handle)
        self.runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.host = f"127.0.0.1:{self.runner.addresses[0][1]}"
        self.origin = f"http://{self.host}"

    def gate(self):
        """Holds a reply up until the test calls `set()`."""
        self.gates.append(threading.Event())
        return self.gates[-1]

    def open_gates(self):
        while self.gates:
            self.gates.pop().set()

    def close(self):
        self._wait_for(self.runner.cleanup())
        self.loop.call_soon_threadsafe(self.loop.stop)


async def passed(gate):
    while not gate.is_set():  # noqa: ASYNC110
        await asyncio.sleep(0.01)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def call_delta(index, name, arguments, call_id=None, **extra):
    function = {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    call = {"index": index, "id": call_id or f"call_{index}", "type": "function", "function": function, **extra}
    return delta(tool_calls=[call])


def objection(body):
    """What OpenAI would refuse in this request."""
    awaited = []
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in awaited:
                return "a result without a call"
            awaited.remove(message["tool_call_id"])
        elif awaited:
            break
        else:
            awaited = [call["id"] for call in message.get("tool_calls", [])]
    names = [tool["function"]["name"] for tool in body.get("tools", [])]
    if len(set(names)) < len(names) or not all(re.fullmatch("[A-Za-z0-9_-]{1,64}", name) for name in names):
        return "a bad or repeated tool name"
    return "a call without a result" if awaited else "an empty list of tools" if body.get("tools") == [] else ""


class ScriptedModel(LoopbackServer):
    """Gives the replies that were queued, in order, and then says "All done."."""

    def __init__(self):
        self.script, self.requests, self.objections = deque(), [], []
        self.names, self.key, self.hung_up_on = ["scripted"], None, 0
        super().__init__()
        self.url = f"{self.origin}/v1"

    def reset(self):
        self.open_gates()
        self.script.clear()
        self.requests.clear()
        self.objections.clear()
        self.hung_up_on = 0

    def will_stream(self, *parts):
        """Each part is text, a whole chunk, a gate, or a pause in seconds. Nothing is added at the end."""
        self.script.append(parts)

    def will_say(self, *parts):
        self.will_stream(*parts, delta("stop"))

    def will_call(self, tool, /, **arguments):
        self.will_call_all((tool, arguments))

    def will_call_all(self, *calls):
        self.will_stream(*(call_delta(at, *call) for at, call in enumerate(calls)), delta("tool_calls"))

    def will_fail(self, status, error, headers=None):
        self.script.append(web.json_response({"error": error}, status=status, headers=headers))

    @property
    def system(self):
        return self.requests[-1]["messages"][0]["content"]

    @property
    def offered(self):
        return [tool["function"]["name"] for tool in self.requests[-1].get("tools", [])]

    @property
    def results(self):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    async def handle(self, request):
        if self.key and request.headers.get("Authorization") != f"Bearer {self.key}":
            return web.json_response({"error": {"message": "Incorrect API key provided"}}, status=401)
        if request.path == "/v1/models":
            return web.json_response({"object": "list", "data": [{"id": name} for name in self.names]})
        if request.path != "/v1/chat/completions":
            raise web.HTTPNotFound
        body = await request.json()
        self.requests.append(body)
        if problem := objection(body):
            self.objections.append(problem)
            return web.json_response({"error": {"message": problem}}, status=400)
        parts = self.script.popleft() if self.script else ("All done.", delta("stop"))
        try:
            return parts if isinstance(parts, web.Response) else await self._stream(request, parts)
        except asyncio.CancelledError:
            self.hung_up_on += 1
            raise

    async def _stream(self, request, parts):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for part in parts:
            if isinstance(part, threading.Event):
                await passed(part)
            elif isinstance(part, float):
                await asyncio.sleep(part)
            else:
                chunk = delta(content=part) if isinstance(part, str) else part
                await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
        return response


@dataclass
class Received:
    method: str
    target: str
    headers: object
    body: object


class Service(LoopbackServer):
    """Answers {"ok": true}, unless `replies` has something for the path. `held` makes it wait first."""

    def __init__(self):
        self.received, self.replies, self.held = [], {}, None
        super().__init__()

    def reset(self):
        self.open_gates()
        self.received.clear()
        self.replies.clear()
        self.held = None

    def hold(self):
        self.held = self.gate()
        return self.held

    @property
    def bodies(self):
        return [each.body for each in self.received]

    async def handle(self, request):
        body = await request.json() if request.body_exists else None
        self.received.append(Received(request.method, request.raw_path, request.headers, body))
        if self.held:
            await passed(self.held)
        reply = self.replies.get(request.path, {"text": '{"ok": true}', "content_type": "application/json"})
        return await reply(request) if callable(reply) else web.Response(**reply)
