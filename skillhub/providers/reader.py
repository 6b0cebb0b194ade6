"""Read a successful response's bytes into a reply, with no I/O of its own."""

from collections.abc import Callable, Mapping

from skillhub.core.words import gettext as _

from . import urls
from .anthropic_stream import AnthropicAssembler
from .assembler import Assembler, too_long
from .chat_stream import ChatAssembler
from .connections import Pace
from .diagnosis import diagnose, not_an_api
from .errors import ProviderError
from .messages import Endpoint, Reply
from .responses_stream import ResponsesAssembler
from .sse import EventSplitter
from .values import as_dict, as_list, parse

MAX_EVENT_BYTES = 8 * 2**20
_ASSEMBLERS: dict[str, Callable[[Endpoint, Callable[[str], None]], Assembler]] = {
    "chat": ChatAssembler,
    "responses": ResponsesAssembler,
    "anthropic": AnthropicAssembler,
}
_PADDING = b"\xef\xbb\xbf \t\r\n"  # A byte order mark, and the blank space that keeps a slow request alive.


class ReplyReader:
    def __init__(self, endpoint: Endpoint, on_text: Callable[[str], None], real_names: Mapping[str, str]) -> None:
        self.on_thinking: Callable[[], None] | None = None  # Called once, if reasoning begins.
        self.assembler = _ASSEMBLERS[endpoint.api](endpoint, on_text)
        self._endpoint = endpoint
        self._real_names = real_names
        self._splitter = EventSplitter()
        self._whole = bytearray()
        self._saw_event = False
        # Content-Type is too often wrong, so the first byte decides how the rest is read.
        self.feed = self._sniff

    @property
    def done(self) -> bool:
        return self.assembler.ended

    def paced_by(self, pace: Pace) -> Pace:
        """Only text is worth waiting for more of. A call, or the end, must not be held up."""
        seen = 0

        def seconds() -> float:
            nonlocal seen
            before, seen = seen, self.assembler.pieces
            return pace() if seen > before and not (self.done or self.assembler.finished) else 0

        return seconds

    def close(self, *, is_event_stream: bool = True) -> Reply:
        """The reply, once the body has ended. `is_event_stream` is what the headers claimed."""
        if self._whole:
            self._read_whole()
        last = self._splitter.feed(b"\n\n")  # It may have been cut in half.
        self._read_events([(name, data) for name, data in last if data == b"[DONE]" or parse(data) is not None])
        if self.done or self.assembler.finished:
            return self.assembler.reply(self._real_names)
        if not (self._saw_event or is_event_stream):
            raise not_an_api(self._endpoint.url)
        raise self._failure(_("cut its answer off before the end"))

    def _sniff(self, chunk: bytes) -> None:
        if chunk := chunk.lstrip(_PADDING):
            if chunk.startswith(b"<"):
                raise not_an_api(self._endpoint.url)
            self.feed = self._collect if chunk.startswith((b"{", b"[")) else self._split
            self.feed(chunk)

    def _collect(self, chunk: bytes) -> None:
        self._whole += chunk
        if len(self._whole) > MAX_EVENT_BYTES:
            raise too_long()

    def _split(self, chunk: bytes) -> None:
        self._read_events(self._splitter.feed(chunk))
        if self._splitter.held > MAX_EVENT_BYTES:
            raise too_long()

    def _read_events(self, events: list[tuple[bytes, bytes]]) -> None:
        try:
            for name, data in events:
                self._read_event(name, data)
        finally:  # The text before an error is kept.
            self.assembler.pass_on()

    def _read_event(self, name: bytes, data: bytes) -> None:
        self._saw_event = True
        if self.done or data == b"[DONE]":
            self.assembler.add_end_mark()
            return
        payload = parse(data)
        if name == b"error":
            raise diagnose(self._endpoint, payload or data.decode(errors="replace"))
        if isinstance(payload, dict):
            self.assembler.add(payload)
        elif data.startswith(b"{"):  # Skipping it could drop a piece from the middle of a call's arguments.
            raise self._failure(_("sent a damaged piece of its answer"))
        else:
            for item in as_list(payload):
                self.assembler.add(as_dict(item))

    def _read_whole(self) -> None:
        payload = parse(bytes(self._whole))
        completion = as_dict(payload[0] if as_list(payload) else payload)
        self.assembler.add(completion)
        self.assembler.add_end_mark()
        if not (as_list(completion.get("choices")) and self.done):
            raise not_an_api(self._endpoint.url)

    def _failure(self, cause: str) -> ProviderError:
        server = urls.server_name(self._endpoint.url)
        return ProviderError(
            _("%(server)s %(cause)s. Try again, and check the server's log if it keeps happening.")
            % {"server": server, "cause": cause}
        )
