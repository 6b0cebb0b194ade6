"""The events of OpenAI's Responses API."""

import math
from collections.abc import Callable

from skillhub.core.words import gettext as _

from .assembler import AT_LIMIT, ENDED_EARLY, FILTERED, Assembler
from .diagnosis import diagnose
from .messages import Endpoint, Json
from .redaction import safe_quote
from .turns import layout_of
from .values import as_count, as_dict, as_list, as_text

_CUT_SHORT = {"max_output_tokens": AT_LIMIT, "content_filter": FILTERED}


class ResponsesAssembler(Assembler):
    def __init__(self, endpoint: Endpoint, on_text: Callable[[str], None]) -> None:
        super().__init__(endpoint, on_text)
        self._items: list[Json] = []
        self._open_calls = 0
        self._message_began_at = 0

    def add(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self._add_text(as_text(event.get("delta")))
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self._add_reasoning(as_text(event.get("delta")))
            case "response.reasoning_summary_part.done":
                self._add_reasoning("\n\n")
            case "response.function_call_arguments.delta":  # A sign of life only: the call is taken when it is whole.
                self._grow(len(as_text(event.get("delta"))))
            case "response.output_item.added":
                self._open(as_dict(event.get("item")).get("type"))
            case "response.output_item.done":
                self._close(as_dict(event.get("item")))
            case "response.completed" | "response.incomplete" as ending:
                self._finish(as_dict(event.get("response")), is_whole=ending == "response.completed")
            case "response.failed":
                raise diagnose(self._endpoint, as_dict(event.get("response")))
            case kind if kind == "error" or event.get("error"):
                raise diagnose(self._endpoint, event)

    def _open(self, kind: object) -> None:
        self._thinks |= kind == "reasoning"
        self._open_calls += kind == "function_call"
        if kind == "message":
            self.pass_on()
            if self._text:  # A remark along the way, and now the answer.
                self._add_text("\n\n")
            self._message_began_at = self.size

    def _close(self, item: Json) -> None:
        match item.get("type"):
            case "function_call":
                self._open_calls -= item.get("status") != "incomplete"
                self._add_call({"index": len(self._items), "id": item.get("call_id"), "function": item})
                item = {"type": "function_call"} | ({"id": item["id"]} if item.get("id") else {})
            case "message" if self.size == self._message_began_at:  # Gateways may send no deltas.
                for part in map(as_dict, as_list(item.get("content"))):
                    self._add_text(as_text(part.get("text")) or as_text(part.get("refusal")))
            case "reasoning":
                item.pop("status", None)  # Refused as an unknown parameter when it comes back.
            case kind if kind != "message":
                return
        self._grow(len(str(item)))
        self._items.append(item)

    def _finish(self, response: Json, *, is_whole: bool) -> None:
        usage = as_dict(response.get("usage"))
        written = as_count(usage.get("output_tokens")) or 0
        cached = as_dict(usage.get("input_tokens_details")).get("cached_tokens")
        reasoned = as_dict(usage.get("output_tokens_details")).get("reasoning_tokens")
        self._count_tokens(usage.get("input_tokens"), written, cached, reasoned)
        reason = as_text(as_dict(response.get("incomplete_details")).get("reason"))
        # llama.cpp calls a response completed even when it stopped at the limit.
        if written >= (as_count(self._endpoint.options.get("max_output_tokens")) or math.inf):
            self._cut_short = _(AT_LIMIT)
        elif reason or not is_whole or self._open_calls > 0:
            quote = safe_quote(reason or "incomplete", self._endpoint)
            self._cut_short = _(_CUT_SHORT.get(reason, ENDED_EARLY)).format(quote)
        self.finished = self.ended = True

    def _to_send_back(self, text: str) -> Json:
        matters = any(item["type"] == "reasoning" or item.get("phase") for item in self._items)
        return layout_of(self._items, text, ("reasoning",)) if matters and not self._cut_short else {}
