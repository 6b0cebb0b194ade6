"""What code prints."""

from skillhub.tools.sandbox import limits

# Both fit in one result, with room for the outcome and the names of files.
_HEAD_BYTES, _TAIL_BYTES = 9000, 5000
FLOODED = f"It was stopped for printing more than {limits.OUTPUT_BYTES // limits.MIB} MiB."


class Output:
    """Keeps the start and the end, which is where a program says what went wrong."""

    def __init__(self) -> None:
        self._kept, self._count = bytearray(), 0

    def add(self, data: bytes) -> None:
        self._count += len(data)
        self._kept += data
        del self._kept[_HEAD_BYTES:-_TAIL_BYTES]

    @property
    def flooded(self) -> bool:
        return self._count > limits.OUTPUT_BYTES

    @property
    def text(self) -> str:
        left_out = self._count - len(self._kept)
        gap = f"\n[{left_out:,} bytes of output are left out here.]\n".encode() if left_out else b""
        return (self._kept[:_HEAD_BYTES] + gap + self._kept[_HEAD_BYTES:]).decode(errors="replace").rstrip("\n")

    def failure(self, cause: str) -> str:
        return f"{cause}\nOutput:\n{self.text}" if self.text else cause
