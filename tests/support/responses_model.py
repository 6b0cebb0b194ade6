"""A stand-in for OpenAI's Responses API."""

import base64
import re
from itertools import pairwise

from openai.types import responses as types
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.responses.response_input_param import FunctionCallOutput

from tests.support.protocols import StrictModel, Thought, Use, check_shape, check_tools, new_id, require, signed

ITEMS = {
    "reasoning": types.ResponseReasoningItemParam,
    "function_call": types.ResponseFunctionToolCallParam,
    "function_call_output": FunctionCallOutput,
}
PARTS = {"input_text": types.ResponseInputTextParam, "input_image": types.ResponseInputImageParam}


class ResponsesModel(StrictModel):
    """Without `encrypts`, reasoning comes as a bare id, which nothing can look up again."""

    api, path, encrypts = "responses", "/v1/responses", True
    at_limit, refusal = "max_output_tokens", "content_filter"
    names = ("strict", "other")

    def __init__(self):
        self._follows = {}  # An item's id: that of the reasoning before it.
        super().__init__()

    @property
    def results(self):
        return [item["output"] for item in self.requests[-1]["input"] if item["type"] == "function_call_output"]

    def error(self, kind, message):
        return {"error": {"message": message, "type": kind, "param": None, "code": None}}

    def look_up(self, request):
        require(request.path == "/v1/models", "Invalid URL", 404)
        return {"object": "list", "data": [{"id": name, "object": "model"} for name in self.names]}

    def check(self, body):
        check_shape(body, ResponseCreateParamsStreaming)
        require(body.get("store") is False, "The real service would have kept this chat.")
        require(body.get("tools") or not {"tools", "tool_choice"} & set(body), "tool_choice needs tools")
        check_tools(body.get("tools", []), "parameters")
        for tool in body.get("tools", []):
            check_shape(tool, types.FunctionToolParam)
        items, awaited, seen = body["input"], set(), set()
        for before, item in pairwise([{}, *items]):
            self._check_item(body, item)
            needed = self._follows.get(item.get("id"))
            require(needed in (None, before.get("id")), "Item was provided without its required 'reasoning' item")
            if item["type"] == "function_call":
                require(item["call_id"] not in seen and len(item["call_id"]) <= 64, "Invalid or repeated call_id")
                require(re.fullmatch(r"[a-zA-Z0-9_-]+", item["name"]), "Invalid name: it does not match the pattern")
                awaited.add(item["call_id"])
                seen.add(item["call_id"])
            elif item["type"] == "function_call_output":
                require(item["call_id"] in awaited, "No tool call found for function call output")
                awaited.remove(item["call_id"])
        for item, after in pairwise([*items, {}]):
            is_followed = item["type"] != "reasoning" or self._follows.get(after.get("id")) == item["id"]
            require(is_followed, "Item of type 'reasoning' was provided without its required following item.")
        require(not awaited, "No tool output found for function call")

    def _check_item(self, body, item):
        said = types.ResponseOutputMessageParam if "id" in item else types.EasyInputMessageParam
        check_shape(item, ITEMS.get(item["type"], said))
        if item["type"] == "reasoning":
            require("status" not in item, "Unknown parameter: 'input[1].status'.")
            require(item.get("encrypted_content"), f"Item with id '{item['id']}' not found.", 404)
            is_own = item["encrypted_content"] == signed(body["model"], item["id"])
            require(is_own, f"The encrypted content for item {item['id']} could not be verified.")
        for part in item["content"] if item.get("role") == "user" else ():
            check_shape(part, PARTS[part["type"]])
            if part["type"] == "input_image":
                data = re.fullmatch("data:image/(?:png|jpeg);base64,(.+)", part["image_url"])[1]
                self.images.append(base64.b64decode(data, validate=True))

    def events(self, body, parts, stop):
        yield {"type": "response.created", "response": {"id": new_id("resp"), "status": "in_progress", "output": []}}
        thought = None
        for index, part in enumerate(parts):
            if not isinstance(part, str | Thought | Use):
                yield part
                continue
            begun, kind, pieces, whole = self._item(body, part, is_last=index == len(parts) - 1)
            self._follows[begun["id"]], thought = thought, begun["id"] if isinstance(part, Thought) else None
            where = {"output_index": index, "item_id": begun["id"]}
            yield {"type": "response.output_item.added", "output_index": index, "item": begun}
            yield from ({"type": f"response.{kind}.delta", **where, "delta": piece} for piece in pieces)
            yield {"type": "response.output_item.done", "output_index": index, "item": begun | whole}
        details = {"input_tokens_details": {"cached_tokens": 100}, "output_tokens_details": {"reasoning_tokens": 2}}
        usage = {"input_tokens": 129, "output_tokens": 7, "total_tokens": 136, **details}
        status = "incomplete" if stop else "completed"
        response = {"status": status, "incomplete_details": stop and {"reason": stop}, "error": None, "usage": usage}
        yield {"type": f"response.{status}", "response": response}

    def _item(self, body, part, is_last):
        """As it opens, the kind of its deltas, their texts, and what it gains by the end."""
        done = {"status": "completed"}
        if isinstance(part, str):
            phase = "final_answer" if is_last else "commentary"
            begun = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": [], "phase": phase}
            content = [{"type": "output_text", "text": part, "annotations": []}]
            return begun, "output_text", re.findall(r"\s*\S+|\s+", part), done | {"content": content}
        if isinstance(part, Use):
            ids = {"id": new_id("fc"), "call_id": part.id or new_id("call")}
            begun = {"type": "function_call", **ids, "name": part.name, "arguments": ""}
            return begun, "function_call_arguments", part.pieces, done | {"arguments": "".join(part.pieces)}
        begun = {"type": "reasoning", "id": new_id("rs"), "summary": [], "encrypted_content": "unfinished"}
        summary = [{"type": "summary_text", "text": part.text}] * bool(part.text)
        secret = signed(body["model"], begun["id"]) if self.encrypts else None
        return begun, "reasoning_summary_text", part.text, done | {"summary": summary, "encrypted_content": secret}
