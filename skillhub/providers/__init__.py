"""One streaming interface over model servers."""

from .client import Client
from .errors import ContextExceeded, ProviderError, ToolsUnsupported
from .messages import AssistantMessage, Call, Endpoint, Image, Json, Prompt, Reply, ToolSpec, UserMessage
from .urls import api_at, normalise_base_url

__all__ = [
    "AssistantMessage",
    "Call",
    "Client",
    "ContextExceeded",
    "Endpoint",
    "Image",
    "Json",
    "Prompt",
    "ProviderError",
    "Reply",
    "ToolSpec",
    "ToolsUnsupported",
    "UserMessage",
    "api_at",
    "normalise_base_url",
]
