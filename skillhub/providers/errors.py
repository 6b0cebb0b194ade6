"""The ways a model request fails."""

from typing import Self


class ProviderError(Exception):
    """Its text is written for the chat's user, and holds no secret."""

    cause = "other"  # For administrators, who may not read the text: a server can quote the chat in it.

    def because(self, cause: str) -> Self:
        self.cause = cause
        return self


class ContextExceeded(ProviderError):
    """The prompt does not fit. `window` is the limit in tokens, if the server stated it."""

    cause = "context"

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


class ToolsUnsupported(ProviderError):
    """The model, or the way it is served, cannot take a request with tools."""

    cause = "tools"


class Refused(ProviderError):
    """The request may pass without one of its parts. `is_lasting`: the cause lies in the model, not in this request."""

    def __init__(self, message: str, *, is_lasting: bool = True) -> None:
        super().__init__(message)
        self.is_lasting = is_lasting


class StreamOptionsRefused(Refused):
    """The server does not know the field that asks for token counts."""


class ImagesRefused(Refused):
    """The model sees no images, or cannot take one of these."""


class ReasoningRefused(Refused):
    """The server does not take back reasoning from an earlier reply."""


class Transient(ProviderError):
    """Worth another try. `wait` is in seconds, or None to leave it to the caller."""

    cause = "server"

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Interrupted(ProviderError):
    """The body stopped arriving, which does no harm if the answer was already complete."""

    cause = "broke_off"


class Unreachable(ProviderError):
    """No connection could be made."""

    cause = "unreachable"
