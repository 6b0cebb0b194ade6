"""Tell a model's reasoning from its answer."""

from typing import Any

from .messages import Json
from .values import as_text

OPEN, CLOSE = "<think>", "</think>"
_MAX_LEADING_SPACE = 200


class ThinkFilter:
    """Takes a leading `<think>` block out of streamed text, wherever the pieces break."""

    def __init__(self, reasoning: list[str]) -> None:
        self._reasoning = reasoning
        self._held = ""
        # The current state: takes a piece, and returns what of it is answer.
        self.feed = self._before

    def flush(self) -> str:
        """At the end of the stream, the text that was held back in case it began a tag."""
        if self.feed == self._inside:
            self._reasoning.append(self._held)
        return self._held if self.feed == self._before else ""

    def _before(self, piece: str) -> str:
        self._held += piece
        start = self._held.lstrip()
        if start.startswith(OPEN):
            self._held, self.feed = "", self._inside
            return self._inside(start.removeprefix(OPEN))
        if OPEN.startswith(start) and len(self._held) < _MAX_LEADING_SPACE:
            return ""
        self.feed = self._answer
        return self._held

    def _inside(self, piece: str) -> str:
        thought, closed, rest = (self._held + piece).partition(CLOSE)
        if closed:
            self._reasoning.append(thought)
            self.feed = self._after
            return self._after(rest)
        self._reasoning.append(thought[: -len(CLOSE)])
        self._held = thought[-len(CLOSE) :]
        return ""

    def _after(self, piece: str) -> str:
        if piece := piece.lstrip():
            self.feed = self._answer
        return piece

    def _answer(self, piece: str) -> str:
        return piece


def merge_details(fragments: list[Any]) -> list[Json]:
    """Rejoin OpenRouter's `reasoning_details`. A signature covers a whole block, so its pieces would be refused."""
    blocks: list[tuple[Json, list[str]]] = []
    for fragment in fragments:
        if not isinstance(fragment, dict):
            continue
        if not blocks or not _continues(blocks[-1][0], fragment):
            blocks.append(({}, []))
        block, pieces = blocks[-1]
        block.update({key: value for key, value in fragment.items() if not block.get(key)})
        pieces.append(as_text(fragment.get(_text_field(fragment))))
    return [block | {_text_field(block): "".join(pieces)} if any(pieces) else block for block, pieces in blocks]


def _text_field(block: Json) -> str:
    return "summary" if block.get("type") == "reasoning.summary" else "text"


def _continues(block: Json, fragment: Json) -> bool:
    return (
        fragment.get("type") in ("reasoning.text", "reasoning.summary")
        and all(block.get(key) == fragment.get(key) for key in ("type", "index"))
        and not (block.get("signature") and fragment.get("signature") not in (None, "", block["signature"]))
    )
