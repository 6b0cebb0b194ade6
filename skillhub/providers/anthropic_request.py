"""The body of a request to Anthropic's Messages API."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

from .anthropic_stream import THINKING
from .identifiers import CallIds, fit_name, fitted_names, wire_names
from .messages import AssistantMessage, Call, Endpoint, Json, Prompt, Reply, ToolSpec, UserMessage
from .request import without_idle_tool_fields
from .schemas import plain_schema
from .turns import Message, alternating, filled, own_layout, with_results
from .values import as_count, as_dict, as_list, as_text, encode, is_json_object

# An answer's length in tokens, thinking included: at most, and for a server that does not state its model's limit.
LONGEST_ANSWER, USUAL_ANSWER = 32_000, 8192
_CACHED = {"cache_control": {"type": "ephemeral"}}


class AnthropicRequest:
    """`binds_thinking`: the model refuses a thinking block once anything before that block has changed."""

    def __init__(
        self, endpoint: Endpoint, prompt: Prompt, *, output_limit: int | None, binds_thinking: bool, ollama: bool
    ) -> None:
        self._endpoint, self._binds_thinking = endpoint, binds_thinking
        self._names, self._ids = wire_names(prompt.tools), CallIds()
        self._argument_names: dict[str, dict[str, str]] = {}
        tools = [self._tool(tool, ollama) for tool in prompt.tools] or _placeholders(prompt.messages)
        # Three cache marks, as the tools outlast the system text, and that outlasts the messages.
        tools[-1:] = [tool | _CACHED for tool in tools[-1:]]
        system = {"system": [_text(prompt.system) | _CACHED]} if prompt.system.strip() else {}
        self._so_far = hashlib.sha256(encode({**system, "tools": tools}))
        self._messages: list[Json] = []
        self._add_history(prompt.messages)
        budget = as_count(as_dict(endpoint.options.get("thinking")).get("budget_tokens")) or 0
        body = {
            "max_tokens": min(output_limit, budget + LONGEST_ANSWER) if output_limit else budget + USUAL_ANSWER,
            **_CACHED,
            **endpoint.options,
            **system,
            **({} if prompt.tools else {"tool_choice": {"type": "none"}}),
            "model": endpoint.model,
            "messages": self._messages,
            "stream": True,
            "tools": tools,
        }
        if budget and self._continues_a_step_without_thinking():
            del body["thinking"]
        self.body = without_idle_tool_fields(body)

    def restore(self, reply: Reply) -> Reply:
        """With the arguments' real names, and a note of what its thinking came after."""
        opaque = reply.opaque and reply.opaque | {"after": self._so_far.hexdigest()}
        return replace(reply, calls=tuple(map(self._with_real_names, reply.calls)), opaque=opaque)

    def _tool(self, tool: ToolSpec, ollama: bool) -> Json:
        schema = plain_schema(tool.parameters, describe_limits=ollama)
        # One argument named like `$filter` or `page[size]` would fail the whole request.
        names = {real: wire for real, wire in fitted_names(schema["properties"]).items() if real != wire}
        self._argument_names[tool.name] = names
        schema["properties"] = _renamed(schema["properties"], names)
        if names and "required" in schema:
            schema["required"] = [names.get(name, name) for name in map(as_text, as_list(schema["required"]))]
        return {"name": self._names[tool.name], "description": tool.description, "input_schema": schema}

    def _with_real_names(self, call: Call) -> Call:
        real = {wire: real for real, wire in self._argument_names.get(call.name, {}).items()}
        if not (real and is_json_object(call.arguments)):
            return call
        return replace(call, arguments=json.dumps(_renamed(json.loads(call.arguments), real), ensure_ascii=False))

    def _add_history(self, messages: Sequence[Message]) -> None:
        for message in alternating(messages):
            if isinstance(message, AssistantMessage):
                self._add_step(message)
            else:
                self._add("user", _question(message))
        if self._messages and self._messages[-1]["role"] == "assistant":  # Newer models refuse to continue a text.
            self._add("user", [_text("Go on.")])

    def _add_step(self, message: AssistantMessage) -> None:
        layout = own_layout(message, self._endpoint, "tool_use")
        calls, results = [], []
        for call, result in with_results(message):
            id_ = self._ids.assign(call.id, keep=bool(layout))
            name = self._names.get(call.name) or fit_name(call.name)
            arguments = json.loads(call.arguments) if is_json_object(call.arguments) else {}
            arguments = _renamed(arguments, self._argument_names.get(call.name, {}))
            calls.append({"type": "tool_use", "id": id_, "name": name, "input": arguments})
            failed = result.startswith("Error: ")
            results.append({"type": "tool_result", "tool_use_id": id_, "content": result, "is_error": failed})
        if layout and (not self._binds_thinking or message.opaque.get("after") == self._so_far.hexdigest()):
            self._add("assistant", filled(layout, "tool_use", calls))
        else:
            self._add("assistant", [_text(message.text)] * bool(message.text.strip()) + calls)
        if results:
            self._add("user", results)

    def _add(self, role: str, content: list[Json]) -> None:
        self._messages.append({"role": role, "content": content})
        self._so_far.update(encode(self._messages[-1]))

    def _continues_a_step_without_thinking(self) -> bool:
        """With a thinking budget, the turn that results answer must have begun with thinking."""
        opening = None
        for message in self._messages:
            kind = message["content"][0]["type"]
            if message["role"] == "assistant":
                opening = opening or kind
            elif kind != "tool_result":
                opening = None
        return opening is not None and opening not in THINKING


def _placeholders(messages: Sequence[Message]) -> list[Json]:
    """Calls in a history need tools in the request, even when none may be called."""
    called = {fit_name(call.name) for each in messages if isinstance(each, AssistantMessage) for call in each.calls}
    return [{"name": name, "input_schema": plain_schema({})} for name in sorted(called)]


def _question(message: UserMessage) -> list[Json]:
    sources = [{"type": "base64", "media_type": each.media_type, "data": each.in_base64} for each in message.images]
    text = message.whole_text if message.whole_text.strip() else "(No text.)"  # A blank block is refused.
    return [*({"type": "image", "source": source} for source in sources), _text(text)]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _renamed(fields: Json, names: Mapping[str, str]) -> Json:
    return {names.get(name, name): value for name, value in fields.items()}
