"""A stand-in for Anthropic's Messages API."""

import base64
import re
from typing import get_args

from anthropic import types
from anthropic.types.message_create_params import MessageCreateParamsStreaming

from tests.support.protocols import StrictModel, Thought, Use, check_shape, check_tools, new_id, require, signed

BLOCKS = {
    "text": types.TextBlockParam,
    "image": types.ImageBlockParam,
    "thinking": types.ThinkingBlockParam,
    "redacted_thinking": types.RedactedThinkingBlockParam,
    "tool_use": types.ToolUseBlockParam,
    "tool_result": types.ToolResultBlockParam,
}
THINKING = ("thinking", "redacted_thinking")


def of_kind(message, *kinds):
    return [block for block in message["content"] if block["type"] in kinds]


class AnthropicModel(StrictModel):
    """With `binds`, as on newer models, thinking is valid only after the very prompt that it was written for."""

    api, path, binds, max_tokens = "anthropic", "/v1/messages", False, 20_000
    at_limit, refusal = "max_tokens", "refusal"
    names = ("strict", *(f"older-{at}" for at in range(24)))

    def __init__(self):
        self._thought_before = {}  # By call id.
        super().__init__()

    @property
    def results(self):
        return [block["content"] for each in self.requests[-1]["messages"] for block in of_kind(each, "tool_result")]

    def error(self, kind, message):
        return {"type": "error", "error": {"type": kind, "message": message}}

    def check_headers(self, headers):
        require(headers.get("anthropic-version") == "2023-06-01", "anthropic-version: header is required")

    def look_up(self, request):
        facts = {"type": "model", "max_input_tokens": 200_000, "max_tokens": self.max_tokens}
        if request.path == "/v1/models":
            page = self.names[: int(request.query.get("limit", 20))]
            return {"data": [facts | {"id": name} for name in page], "has_more": page != self.names}
        require(request.path.removeprefix("/v1/models/") in self.names, "Not found", 404)
        return facts

    def check(self, body):
        check_shape(body, MessageCreateParamsStreaming)
        budget = body.get("thinking", {}).get("budget_tokens", 0)
        require(budget < body["max_tokens"] <= self.max_tokens, "max_tokens: out of range")
        require(str(body).count("'cache_control'") <= 4, "A maximum of 4 blocks with cache_control may be provided.")
        tools, messages = body.get("tools", []), body["messages"]
        require(tools or "tool_choice" not in body, "tool_choice may only be specified while providing tools")
        check_tools(tools, "input_schema")
        for tool in tools:
            check_shape(tool, types.ToolParam)
            keys = tool["input_schema"]["properties"]
            require(all(re.fullmatch(r"[\w.-]{1,64}", key) for key in keys), "Property keys should match pattern")
        require(messages[0]["role"] == messages[-1]["role"] == "user", "The user must speak first and last.")
        for block in body.get("system", []):
            self._check_block(block)
        awaited, seen, opening = [], set(), None
        for at, message in enumerate(messages):
            require(message["content"], "all messages must have non-empty content")
            for block in message["content"]:
                self._check_block(block)
            answered = [block.get("tool_use_id") for block in message["content"][: len(awaited)]]
            require(set(answered) == set(awaited), "`tool_use` ids were found without `tool_result` blocks")
            require(len(of_kind(message, "tool_result")) == len(awaited), "unexpected `tool_use_id` found")
            opening = opening or message["content"][0]["type"] if message["role"] == "assistant" or awaited else None
            awaited = [block["id"] for block in of_kind(message, "tool_use")]
            require(tools or not awaited, "Requests which include `tool_use` blocks must define `tools`.")
            for id_ in awaited:
                require(id_ not in seen and re.fullmatch(r"[\w-]+", id_), "`tool_use` ids must be unique and plain")
                seen.add(id_)
            self._check_thinking(body, at)
        require(not budget or opening in (None, *THINKING), "Expected `thinking` or `redacted_thinking`")

    def _check_block(self, block):
        check_shape(block, BLOCKS[block["type"]])
        require(block["type"] != "text" or block["text"].strip(), "text content blocks must contain non-whitespace")
        if block["type"] == "image":
            check_shape(block["source"], types.Base64ImageSourceParam)
            self.images.append(base64.b64decode(block["source"]["data"], validate=True))

    def _check_thinking(self, body, at):
        message = body["messages"][at]
        require(message["content"][-1]["type"] not in THINKING, "The final block cannot be `thinking`.")
        for block in of_kind(message, *THINKING):
            invalid = f"messages.{at}.content.0: Invalid `signature` in `thinking` block"
            own, _, prefix = (block.get("signature") or block.get("data", "")).partition(".")
            require(own == signed(body["model"], block.get("thinking", "")), invalid)
            is_in_place = not self.binds or prefix == self._prefix(body, at)
            require(is_in_place, f"{invalid}. The block is bound to a different conversation.")
        for use in of_kind(message, "tool_use"):
            # A model that binds lets thinking be left out. Otherwise, be as strict as the strictest.
            expected = None if self.binds else self._thought_before.get(use["id"])
            require(expected in (None, len(of_kind(message, *THINKING))), "Expected `thinking`, but it is missing")

    def _prefix(self, body, at):
        return signed(body.get("system"), body.get("tools"), body["messages"][:at])

    def events(self, body, parts, stop):
        usage = {"input_tokens": 9, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100}
        head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": body["model"], "content": []}
        yield {"type": "message_start", "message": head | {"usage": usage | {"output_tokens": 1}}}
        yield {"type": "ping"}
        for index, part in enumerate(parts):
            if not isinstance(part, str | Thought | Use):
                yield part
                continue
            block, deltas = self._block(body, part, sum(isinstance(each, Thought) for each in parts))
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
            yield {"type": "content_block_stop", "index": index}
        reason = stop or ("tool_use" if any(isinstance(part, Use) for part in parts) else "end_turn")
        assert reason in get_args(types.StopReason)
        usage = {"output_tokens": 7, "input_tokens": None, "output_tokens_details": {"thinking_tokens": 2}}
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}

    def _block(self, body, part, thoughts):
        if isinstance(part, str):
            words = re.findall(r"\s*\S+|\s+", part)
            return {"type": "text", "text": ""}, [{"type": "text_delta", "text": word} for word in words]
        if isinstance(part, Use):
            id_ = part.id or new_id("toolu")
            self._thought_before[id_] = thoughts
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ["", *part.pieces]]
            return {"type": "tool_use", "id": id_, "name": part.name, "input": {}}, deltas
        signature = f"{signed(body['model'], part.text)}.{self._prefix(body, len(body['messages']))}"
        if part.redacted:
            return {"type": "redacted_thinking", "data": signature}, []
        deltas = [{"type": "thinking_delta", "thinking": letter} for letter in part.text]
        deltas.append({"type": "signature_delta", "signature": signature})
        return {"type": "thinking", "thinking": "", "signature": ""}, deltas
