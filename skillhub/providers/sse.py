"""Split server-sent events on bytes. Splitting text would also break at U+2028, in the middle of the JSON."""


class EventSplitter:
    def __init__(self) -> None:
        self._line = bytearray()
        self._after_cr = False
        self._name = b""
        self._data = bytearray()

    @property
    def held(self) -> int:
        """The size of the unfinished event."""
        return len(self._line) + len(self._data)

    def feed(self, chunk: bytes) -> list[tuple[bytes, bytes]]:
        """The name and data of each event that this chunk completes."""
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        if not (self.held or self._name) and chunk.startswith(b"data:") and chunk.endswith(b"\n\n"):
            lines = chunk[5:].split(b"\n\ndata:")  # Nearly every read is of whole events, of one line each.
            if chunk.count(b"\n") == 2 * len(lines) and b"\r" not in chunk:
                return [(b"", data) for line in lines if (data := line.strip())]
        events = []
        for line in chunk.splitlines(keepends=True):
            if line[-1] not in b"\r\n":
                self._line += line
                break
            if self._line:
                line = bytes(self._line) + line
                self._line.clear()
            field, _, value = line.partition(b":")
            if field == b"data":
                self._data += value
            elif line[0] in b"\r\n":
                if data := bytes(self._data).strip():
                    events.append((self._name, data))
                self._name = b""
                self._data.clear()
            elif field == b"event":
                self._name = value.strip()
            elif field == b"error":  # Older llama.cpp builds use this in place of `data`.
                self._name = field
                self._data += value
        return events
