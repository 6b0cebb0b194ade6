"""Passes an answer's text on to the sockets that watch it."""

import asyncio
from time import monotonic

from skillhub.chat import observing
from skillhub.chat.changes import watchers
from skillhub.chat.models import Turn
from skillhub.core import hints

# A frame costs more than the tokens in it, so a busy process sends fewer and larger ones.
LEAST_FRAME_SECONDS, MOST_FRAME_SECONDS, FRAMES_A_SECOND = 0.07, 0.18, 700
# Each save writes the whole draft. Saving a long one every second would make each token cost more than the last.
UNSAVED_SHARE = 0.02
# A socket on another process announces itself. In case that hint is lost, the relay also looks this often.
LOOK_SECONDS = 3


def frame_seconds(answers: int) -> float:
    return min(max(answers / FRAMES_A_SECOND, LEAST_FRAME_SECONDS), MOST_FRAME_SECONDS)


class Relay:
    """A frame says where it starts, so a gap can be seen."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._group = watchers(turn.chat.owner_id, turn.chat_id)
        self._frame = {"type": "text", "turn": turn.pk, "step": turn.step}
        self._pieces: list[str] = []
        self._sent_pieces = self._sent_length = self._length = self._saved_length = 0
        self._is_heard_elsewhere, self._next_look = True, 0.0
        self._open, self._thinking, self._due = True, False, asyncio.Event()
        self._sender = asyncio.create_task(self._send_frames())

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def text_to_save(self) -> str:
        return self.text if self._length > self._saved_length * (1 + UNSAVED_SHARE) else ""

    def was_saved(self, text: str) -> None:
        self._saved_length = max(self._saved_length, len(text))

    def add(self, piece: str) -> None:
        if not self._pieces:
            observing.first_text(self._turn)
        self._pieces.append(piece)
        self._length += len(piece)
        if self._is_heard_elsewhere or monotonic() > self._next_look:
            self._due.set()
        else:
            hints.send_here(self._group, self._next_frame())

    def think(self) -> None:
        self._thinking = True
        self._due.set()

    def start_over(self) -> None:
        """For a socket that came late or missed a frame. The others skip what they already have."""
        self._sent_pieces = self._sent_length = self._next_look = 0
        self._due.set()

    def close(self) -> None:
        """The sender is not cancelled: that would drop the process's connection to Redis in mid-command."""
        self._open = False
        self._due.set()

    def _next_frame(self) -> dict[str, object]:
        at, text = self._sent_length, "".join(self._pieces[self._sent_pieces :])
        self._sent_pieces, self._sent_length = len(self._pieces), self._length
        return {**self._frame, "at": at, "text": text}

    async def _send_frames(self) -> None:
        await self._look_for_watchers()  # While the model is being asked.
        while self._open:
            await self._due.wait()
            self._due.clear()
            if (frame := self._next_frame())["text"] or (self._thinking and not self._pieces):
                await self._send(frame)

    async def _send(self, frame: dict[str, object]) -> None:
        if monotonic() > self._next_look:
            await self._look_for_watchers()
        if self._is_heard_elsewhere:
            await hints.send(self._group, frame)
        else:
            hints.send_here(self._group, frame)

    async def _look_for_watchers(self) -> None:
        self._is_heard_elsewhere, self._next_look = True, monotonic() + LOOK_SECONDS  # Until it knows better.
        self._is_heard_elsewhere = await hints.is_heard_elsewhere(self._group)
