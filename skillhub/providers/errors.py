"""The ways a model request fails."""


class ProviderError(Exception):
    """Its text is written for the chat's user, and holds no secret."""


class ContextExceeded(ProviderError):
    """The prompt does not fit. `window` is the limit in tokens, if the server stated it."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


class ToolsUnsupported(ProviderError):
    """The model, or the way it is served, cannot take a request with tools."""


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

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Interrupted(ProviderError):
    """The body stopped arriving, which does no harm if the answer was already complete."""


class Unreachable(ProviderError):
    """No connection could be made."""
