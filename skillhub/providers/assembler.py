"""Build one reply from the chunks of a chat completion."""

from collections.abc import Callable, Mapping
from typing import Any

from .calls import CallAssembler
from .diagnosis import diagnose
from .errors import ProviderError
from .messages import Endpoint, Json, Reply
from .thinking import ThinkFilter, merge_details
from .values import UNSTORABLE, as_dict, as_list, as_text, clean, clean_text

MAX_REPLY_CHARACTERS = 2_000_000
_AT_LIMIT = "The answer stopped at the model's length limit. Ask it to go on, or for something shorter."
_FILTERED = "The model server's content filter stopped this answer. Try wording the request differently."
_CUT_SHORT = {"length": _AT_LIMIT, "model_length": _AT_LIMIT, "max_tokens": _AT_LIMIT, "content_filter": _FILTERED}
_FAILED = ("error", "abort", "insufficient_system_resource", "malformed_function_call", "function_call_filter")


class Assembler:
    def __init__(self, endpoint: Endpoint, on_text: Callable[[str], None]) -> None:
        self.size = 0
        self.finished = False
        self._endpoint = endpoint
        self._on_text = on_text
        self._text: list[str] = []
        self._half_pair = ""
        self._reasoning: list[str] = []
        self._think = ThinkFilter(self._reasoning)
        self._calls = CallAssembler()
        self._reasoning_content: list[str] = []
        self._details: list[Any] = []
        self._opaque: Json = {}
        self._cut_short = ""
        self._usage: Json = {}

    def add(self, chunk: Json) -> None:
        """Take one streamed chunk, or a whole completion."""
        if chunk.get("error") or chunk.get("object") == "error":
            raise diagnose(self._endpoint, chunk)
        for choice in as_list(chunk.get("choices")):
            if isinstance(choice, dict) and not choice.get("index"):
                self._add_choice(choice)
        if usage := chunk.get("usage"):
            self._usage = as_dict(usage)

    @property
    def has_reasoned(self) -> bool:
        return any(self._reasoning[:2])

    def reply(self, real_names: Mapping[str, str]) -> Reply:
        self._emit(self._think.feed(clean_text(self._half_pair)))
        self._emit(self._think.flush())
        if self._reasoning_content:
            self._opaque["reasoning_content"] = "".join(self._reasoning_content)
        if details := merge_details(self._details):
            self._opaque["reasoning_details"] = details
        return Reply(
            text="".join(self._text),
            reasoning=clean_text("".join(self._reasoning)).strip(),
            calls=() if self._cut_short else self._calls.finish(real_names),
            opaque=clean(self._opaque),
            cut_short=self._cut_short,
            usage=clean(self._usage),
        )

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
            if added := self._calls.add(as_dict(fragment)):
                self._grow(added)
                self.finished = False  # An earlier finish says nothing of whether this call is whole.

    def _add_text(self, piece: str) -> None:
        if not piece:
            return
        self._grow(len(piece))
        if self._half_pair or UNSTORABLE.search(piece):
            piece, self._half_pair = self._half_pair + piece, ""
            if "\ud800" <= piece[-1] <= "\udbff":  # The rest of this character may be in the next chunk.
                piece, self._half_pair = piece[:-1], piece[-1]
            piece = clean_text(piece)
        self._emit(self._think.feed(piece))

    def _add_reasoning(self, piece: str) -> None:
        if piece:
            self._grow(len(piece))
            self._reasoning.append(piece)

    def _emit(self, text: str) -> None:
        if text:
            self._text.append(text)
            self._on_text(text)

    def _finish(self, reason: str) -> None:
        kind = reason.lower().partition(":")[0]  # Gemini adds a detail after a colon.
        if kind in _FAILED:
            raise diagnose(self._endpoint, "" if kind == "error" else reason)
        self._cut_short = _CUT_SHORT.get(kind, self._cut_short)
        self.finished = self.finished or bool(kind)

    def _grow(self, characters: int) -> None:
        self.size += characters
        if self.size > MAX_REPLY_CHARACTERS:
            raise too_long()


def too_long() -> ProviderError:
    return ProviderError("The model's answer grew too long and was stopped. Try again, asking for less.")
