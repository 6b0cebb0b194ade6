"""Stand-ins for Anthropic's Messages API and OpenAI's Responses API. They refuse what the services refuse.

A scripted reply is a list of parts: text, a Thought, a Use, a gate, or a whole event. Requests are checked against the
SDKs' own types, and then against the rules that the services state in their docs and errors.
"""

import hashlib
import json
import re
import threading
import uuid
from collections import deque
from dataclasses import dataclass
from functools import cache

from aiohttp import web
from pydantic import TypeAdapter, ValidationError

from tests.support.servers import LoopbackServer, passed

KEY = "sk-PLANTED-0123456789abcdef"
_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


@dataclass
class Thought:
    text: str = ""
    redacted: bool = False


@dataclass
class Use:
    name: str
    arguments: object
    id: str = ""

    @property
    def pieces(self):
        text = self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)
        return [text[at : at + 5] for at in range(0, len(text), 5)]


class Refusal(Exception):
    def __init__(self, message, status=400):
        self.message, self.status = message, status


def require(holds, message, status=400):
    if not holds:
        raise Refusal(message, status)


def signed(*facts):
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def new_id(kind):
    return f"{kind}_{uuid.uuid4().hex}"


_adapter = cache(TypeAdapter)


def check_shape(value, kind):
    """Lists are left to the caller: pydantic checks an Iterable only when it is read."""
    try:
        _adapter(kind).validate_python(value)
    except ValidationError as error:
        raise Refusal(str(error)) from None
    extra = set(value) - kind.__required_keys__ - kind.__optional_keys__
    require(not extra, f"{extra}: Extra inputs are not permitted")


def check_tools(tools, schema_field):
    names = [tool["name"] for tool in tools]
    require(len(set(names)) == len(names) and all(map(_NAME.fullmatch, names)), "tools: a bad or repeated name")
    for schema in (tool[schema_field] for tool in tools):
        require(schema["type"] == "object", "tools: the schema's type must be object")
        require(not {"oneOf", "allOf", "anyOf"} & set(schema), "tools: oneOf, allOf, or anyOf at the top level")


class StrictModel(LoopbackServer):
    """Gives the replies that were queued, in order, and then says "All done."."""

    def __init__(self):
        self.script, self.requests, self.headers, self.objections, self.images = deque(), [], [], [], []
        self.abandoned = threading.Event()
        super().__init__()
        self.url = f"{self.origin}/v1"

    def will_say(self, *parts, stop=None, cut=0):
        """`stop` is the service's reason for ending early. `cut` leaves out that many of the last events."""
        self.script.append((parts, stop, cut))

    def will_fail(self, status, kind, message, headers=None):
        self.script.append(web.json_response(self.error(kind, message), status=status, headers=headers))

    async def handle(self, request):
        self.headers.append(request.headers)
        if (given := request.headers.get("Authorization")) != f"Bearer {KEY}":
            return web.json_response(self.error("authentication_error", f"Incorrect API key: {given}"), status=401)
        try:
            self.check_headers(request.headers)
            if (request.method, request.path) != ("POST", self.path):
                return web.json_response(self.look_up(request))
            self.requests.append(body := await request.json())
            self.images.clear()
            self.check(body)
        except Refusal as refusal:
            self.objections += [refusal.message] * (request.method == "POST")
            return web.json_response(self.error("invalid_request_error", refusal.message), status=refusal.status)
        reply = self.script.popleft() if self.script else (["All done."], None, 0)
        if isinstance(reply, web.Response):
            return reply
        parts, stop, cut = reply
        events = list(self.events(body, parts, stop))
        return await self._stream(request, events[: len(events) - cut])

    def check_headers(self, headers):
        pass

    async def _stream(self, request, events):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream", "Set-Cookie": "who=ada"})
        await response.prepare(request)
        try:
            for event in events:
                if isinstance(event, threading.Event):
                    await passed(event)
                else:
                    data = json.dumps(event, ensure_ascii=False)
                    await response.write(f"event: {event['type']}\ndata: {data}\n\n".encode())
        except BaseException:
            self.abandoned.set()
            raise
        return response
