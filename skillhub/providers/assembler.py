"""Build one reply from a stream's events. Each protocol's subclass says what its events mean."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from time import monotonic

from skillhub.core.text import UNSTORABLE
from skillhub.core.words import gettext as _
from skillhub.core.words import gettext_noop

from .calls import CallAssembler
from .errors import ProviderError
from .messages import Endpoint, Json, Reply
from .thinking import ThinkFilter
from .values import as_count, clean, clean_text

MAX_REPLY_CHARACTERS = 2_000_000
AT_LIMIT = gettext_noop("The answer stopped at the model's length limit. Ask it to go on, or for something shorter.")
FILTERED = gettext_noop("The model server's content filter stopped this answer. Try wording the request differently.")
ENDED_EARLY = gettext_noop("The model server ended this answer early (“{}”). Ask it to go on.")


class Assembler(ABC):
    def __init__(self, endpoint: Endpoint, on_text: Callable[[str], None]) -> None:
        self.size = 0
        self.began_at: float | None = None
        self.finished = False  # The answer is whole.
        self.ended = False  # Nothing more will come, not even token counts.
        self._endpoint = endpoint
        self._on_text = on_text
        self._text: list[str] = []
        self._arrived: list[str] = []  # Text that `pass_on` has not seen yet.
        self._half_pair = ""
        self._reasoning: list[str] = []
        self._thinks = False  # Even if the server keeps the reasoning to itself.
        self._think = ThinkFilter(self._reasoning)
        self._calls = CallAssembler()
        self._cut_short = ""
        self._usage: Json = {}

    @abstractmethod
    def add(self, event: Json) -> None: ...

    @abstractmethod
    def _to_send_back(self, text: str) -> Json:
        """What the server wants to see again when this reply is history."""

    def add_end_mark(self) -> None:
        """`[DONE]`, which gateways add to any protocol's stream, whole or not."""
        self.ended = self.finished

    @property
    def has_reasoned(self) -> bool:
        return self._thinks or any(self._reasoning[:2])

    @property
    def pieces(self) -> int:
        return len(self._text)

    @property
    def size_in_bytes(self) -> int:
        words = "".join([*self._text, *self._reasoning])
        return self.size + len(words.encode(errors="replace")) - len(words)

    def reply(self, real_names: Mapping[str, str]) -> Reply:
        self.pass_on()
        self._emit(self._think.feed(clean_text(self._half_pair)))
        self._emit(self._think.flush())
        text = "".join(self._text)
        return Reply(
            text=text,
            reasoning=clean_text("".join(self._reasoning)).strip(),
            calls=() if self._cut_short else self._calls.finish(real_names),
            opaque=clean(self._to_send_back(text)),
            cut_short=self._cut_short,
            usage=clean(self._usage),
        )

    def _count_tokens(self, read: object, written: object, cached: object, reasoned: object) -> None:
        """In the chat completion's shape."""
        prompt, completion = as_count(read) or 0, as_count(written) or 0
        self._usage = {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
            "prompt_tokens_details": {"cached_tokens": as_count(cached) or 0},
            "completion_tokens_details": {"reasoning_tokens": as_count(reasoned) or 0},
        }

    def _add_call(self, fragment: Json) -> None:
        if added := self._calls.add(fragment):
            self._grow(added)
            self.finished = False  # An earlier finish says nothing of whether this call is whole.

    def pass_on(self) -> None:
        """After each read. Its tokens go on as one piece, which costs no more than one of them would."""
        if not (piece := "".join(self._arrived)):
            return
        self._arrived.clear()
        if self._half_pair or UNSTORABLE.search(piece):
            piece, self._half_pair = self._half_pair + piece, ""
            if "\ud800" <= piece[-1] <= "\udbff":  # The rest of this character may be in the next chunk.
                piece, self._half_pair = piece[:-1], piece[-1]
            piece = clean_text(piece)
        self._emit(self._think.feed(piece))

    def _add_text(self, piece: str) -> None:
        if piece:
            self._grow(len(piece))
            self._arrived.append(piece)

    def _add_reasoning(self, piece: str) -> None:
        if piece:
            self._grow(len(piece))
            self._reasoning.append(piece)

    def _emit(self, text: str) -> None:
        if text:
            self._text.append(text)
            self._on_text(text)

    def _grow(self, characters: int) -> None:
        self.began_at = self.began_at or monotonic()
        self.size += characters
        if self.size > MAX_REPLY_CHARACTERS:
            raise too_long()


def too_long() -> ProviderError:
    return ProviderError(_("The model's answer grew too long and was stopped. Try again, asking for less."))
