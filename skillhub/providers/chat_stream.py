"""The chunks of a chat completion."""

from collections.abc import Callable
from typing import Any

from skillhub.core.words import gettext as _

from .assembler import AT_LIMIT, FILTERED, Assembler
from .diagnosis import diagnose
from .messages import Endpoint, Json
from .thinking import merge_details
from .values import as_dict, as_list, as_text, clean

_CUT_SHORT = {"length": AT_LIMIT, "model_length": AT_LIMIT, "max_tokens": AT_LIMIT, "content_filter": FILTERED}
_FAILED = ("error", "abort", "insufficient_system_resource", "malformed_function_call", "function_call_filter")


class ChatAssembler(Assembler):
    def __init__(self, endpoint: Endpoint, on_text: Callable[[str], None]) -> None:
        super().__init__(endpoint, on_text)
        self._reasoning_content: list[str] = []
        self._details: list[Any] = []
        self._opaque: Json = {}

    def add(self, event: Json) -> None:
        """Take one streamed chunk, or a whole completion."""
        if event.get("error") or event.get("object") == "error":
            raise diagnose(self._endpoint, event)
        for choice in as_list(event.get("choices")):
            if isinstance(choice, dict) and not choice.get("index"):
                self._add_choice(choice)
        if usage := event.get("usage"):
            self._usage = as_dict(usage)

    def add_end_mark(self) -> None:
        self.ended = True  # Some servers give no finish reason.

    def _to_send_back(self, text: str) -> Json:
        if self._reasoning_content:
            self._opaque["reasoning_content"] = "".join(self._reasoning_content)
        if details := merge_details(self._details):
            self._opaque["reasoning_details"] = details
        return self._opaque

    def _add_choice(self, choice: Json) -> None:
        if choice.get("error"):
            raise diagnose(self._endpoint, choice)
        if isinstance(delta := choice.get("delta"), dict):
            if len(delta) == 1 and isinstance(content := delta.get("content"), str):  # Nearly every token.
                self._add_text(content)
            else:
                self._add_delta(delta)
        elif message := as_dict(choice.get("message")):
            calls = [as_dict(call) | {"index": at} for at, call in enumerate(as_list(message.get("tool_calls")))]
            self._add_delta(message | {"tool_calls": calls})
        if reason := choice.get("finish_reason"):
            self._finish(as_text(reason))

    def _add_delta(self, delta: Json) -> None:
        if isinstance(thought := delta.get("reasoning_content"), str) and (thought or not self._reasoning_content):
            self._reasoning_content.append(thought)
        self._add_reasoning(as_text(thought) or as_text(delta.get("reasoning")))  # Some servers send both.
        if details := as_list(delta.get("reasoning_details")):
            self._grow(1 + len(str(clean(details))) // 10)  # Each token comes wrapped in 100 characters of labels.
            self._details += details
        if extra := as_dict(delta.get("extra_content")):
            self._opaque["extra_content"] = extra

        content = delta.get("content")
        self._add_text(as_text(content) + as_text(delta.get("refusal")))
        for part in map(as_dict, as_list(content)):  # Mistral's typed parts.
            self._add_text(as_text(part.get("text")))
            self._add_reasoning(as_text(part.get("thinking")))
            for inner in as_list(part.get("thinking")):
                self._add_reasoning(as_text(as_dict(inner).get("text")))

        for fragment in as_list(delta.get("tool_calls")):
            self._add_call(as_dict(fragment))

    def _finish(self, reason: str) -> None:
        kind = reason.lower().partition(":")[0]  # Gemini adds a detail after a colon.
        if kind in _FAILED:
            raise diagnose(self._endpoint, "" if kind == "error" else reason)
        self._cut_short = _(_CUT_SHORT[kind]) if kind in _CUT_SHORT else self._cut_short
        self.finished = self.finished or bool(kind)
