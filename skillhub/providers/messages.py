"""What goes to a model and what comes back, in no server's format."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A model on a server. `url` is the base, and `options` are extra request fields."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    options: Mapping[str, Any] = field(default_factory=dict)
    api: str = "chat"  # Or "responses", or "anthropic".
    sees_images: bool | None = None  # None: images are sent until the server refuses them.

    @property
    def identity(self) -> str:
        """Stored as a message's `made_by`, so that opaque fields go back only to the model that wrote them."""
        facts = [self.url.rstrip("/"), self.model] + [self.api] * (self.api != "chat")
        return hashlib.sha256("\n".join(facts).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True, slots=True)
class Call:
    """`arguments` is the model's own text, which may be invalid JSON. Servers reuse ids, so key nothing by `id`."""

    id: str
    name: str
    arguments: str
    opaque: Json = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str  # image/png or image/jpeg
    data: bytes = field(repr=False)

    @property
    def in_base64(self) -> str:
        return base64.b64encode(self.data).decode()

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.in_base64}"


@dataclass(frozen=True, slots=True)
class UserMessage:
    """`attached` is the text of the message's files, and of its images as OCR read them."""

    text: str
    images: tuple[Image, ...] = ()
    attached: str = ""

    @property
    def whole_text(self) -> str:
        return "\n\n".join(filter(None, (self.text, self.attached)))

    def keeping_images(self, count: int) -> Self:
        """With only the first `count` images. The model is told, or it would describe a picture that it never saw."""
        if (dropped := len(self.images) - count) <= 0:
            return self
        what = "An attached image is" if dropped == 1 else f"{dropped} attached images are"
        note = f"[{what} not shown to you. You have only the text that was read from the files.]"
        return replace(self, text=f"{self.text}\n\n{note}".lstrip(), images=self.images[:count])


@dataclass(frozen=True, slots=True)
class AssistantMessage:
    """One earlier reply. `results[i]` belongs to `calls[i]`."""

    text: str
    calls: tuple[Call, ...] = ()
    results: tuple[str, ...] = ()
    opaque: Json = field(default_factory=dict)
    made_by: str = ""


@dataclass(frozen=True, slots=True)
class Prompt:
    system: str
    messages: Sequence[UserMessage | AssistantMessage]
    tools: Sequence[ToolSpec] = ()


@dataclass(frozen=True, slots=True)
class Reply:
    """`cut_short` is a sentence for the user if the server ended the answer early; there are then no calls."""

    text: str
    reasoning: str = ""
    calls: tuple[Call, ...] = ()
    opaque: Json = field(default_factory=dict)
    cut_short: str = ""
    usage: Json = field(default_factory=dict)
