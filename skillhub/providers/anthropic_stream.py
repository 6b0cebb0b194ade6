"""The events of Anthropic's Messages API."""

from collections.abc import Callable

from skillhub.core.words import gettext as _
from skillhub.core.words import gettext_noop

from .assembler import AT_LIMIT, ENDED_EARLY, Assembler
from .diagnosis import diagnose
from .messages import Endpoint, Json
from .redaction import safe_quote
from .turns import layout_of
from .values import as_count, as_dict, as_text

THINKING = ("thinking", "redacted_thinking")
_WHOLE = ("end_turn", "tool_use", "stop_sequence")
_CUT_SHORT = {
    "max_tokens": AT_LIMIT,
    "model_context_window_exceeded": gettext_noop(
        "The answer stopped because the model's context window is full. Start a new chat."
    ),
}
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class AnthropicAssembler(Assembler):
    def __init__(self, endpoint: Endpoint, on_text: Callable[[str], None]) -> None:
        super().__init__(endpoint, on_text)
        self._blocks: dict[int, tuple[Json, list[str]]] = {}  # By index: the block as it opened, and its pieces.
        self._counts: Json = {}

    def add(self, event: Json) -> None:
        index = as_count(event.get("index")) or 0
        match event.get("type"):
            case "content_block_delta" if index in self._blocks:
                self._continue(index, as_dict(event.get("delta")))
            case "content_block_start":
                self._open(index, as_dict(event.get("content_block")))
            case "message_start":
                self._count(as_dict(event.get("message")).get("usage"))
            case "message_delta":
                self._count(event.get("usage"))
                self._finish(as_dict(event.get("delta")))
            case "message_stop":
                self.ended = self.finished
            case _ if event.get("error"):
                raise diagnose(self._endpoint, event)

    def _open(self, index: int, block: Json) -> None:
        self._grow(len(str(block)) if self._blocks else 0)  # The first alone is no token yet, so a retry is still safe.
        self._blocks[index] = (block, [])
        self._thinks |= block.get("type") in THINKING
        if block.get("type") == "tool_use":
            self._add_call({"index": index, "id": block.get("id"), "function": {"name": block.get("name")}})
        else:
            self._continue(index, {"text": block.get("text"), "thinking": block.get("thinking")})

    def _continue(self, index: int, delta: Json) -> None:
        block, pieces = self._blocks[index]
        if piece := as_text(delta.get("text")):
            self._add_text(piece)
        elif piece := as_text(delta.get("thinking")):
            self._add_reasoning(piece)
        elif block.get("type") == "tool_use" and (piece := as_text(delta.get("partial_json"))):
            self._add_call({"index": index, "function": {"arguments": piece}})
        elif signature := as_text(delta.get("signature")):
            self._grow(len(signature))
            block["signature"] = signature
        if piece:
            pieces.append(piece)

    def _finish(self, delta: Json) -> None:
        if not (reason := as_text(delta.get("stop_reason"))):
            return
        for index, (block, pieces) in self._blocks.items():
            if block.get("type") == "tool_use" and not pieces:  # Gateways may give the input whole, at the start.
                self._add_call({"index": index, "function": {"arguments": block.pop("input", None)}})
        self.finished = True
        if reason == "refusal":
            why = safe_quote(as_text(as_dict(delta.get("stop_details")).get("explanation")), self._endpoint).rstrip(".")
            text = _("The model refused to answer (“%(why)s”).") if why else _("The model refused to answer.")
            self._cut_short = text % {"why": why}
        elif reason not in _WHOLE:  # New reasons keep coming, and none promises a whole call.
            self._cut_short = _(_CUT_SHORT.get(reason, ENDED_EARLY)).format(safe_quote(reason, self._endpoint))

    def _count(self, usage: object) -> None:
        self._counts |= {name: count for name, count in as_dict(usage).items() if count}
        self._count_tokens(
            read=sum(as_count(self._counts.get(name)) or 0 for name in _INPUT),
            written=self._counts.get("output_tokens"),
            cached=self._counts.get("cache_read_input_tokens"),
            reasoned=as_dict(self._counts.get("output_tokens_details")).get("thinking_tokens"),
        )

    def _to_send_back(self, text: str) -> Json:
        parts: list[Json] = []
        for block, pieces in self._blocks.values():
            whole = "".join(pieces)
            match block.get("type"):
                case "thinking":
                    parts.append({"type": "thinking", "thinking": whole, "signature": as_text(block.get("signature"))})
                case "redacted_thinking":
                    parts.append(block)
                case "text" if whole.strip():
                    parts.append({"type": "text", "text": whole})
                case "tool_use":
                    parts.append({"type": "tool_use"})
        return layout_of(parts, text, THINKING) if self._thinks and not self._cut_short else {}
