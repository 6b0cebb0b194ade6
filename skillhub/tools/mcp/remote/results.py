"""A tool's result as text for the model."""

import json
from contextlib import suppress
from typing import Any

from mcp_types import (
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextResourceContents,
)


def as_text(result: CallToolResult) -> str:
    parts = [_described(block) for block in result.content]
    structured = result.structured_content
    if structured is not None and not _repeats(structured, parts):
        parts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(parts).strip() or "The tool gave no text."


def _described(block: ContentBlock) -> str:
    if isinstance(block, TextContent):
        return block.text
    if isinstance(block, ResourceLink):
        return f"[Link to {block.name}: {block.uri}] {block.description or ''}".rstrip()
    if not isinstance(block, EmbeddedResource):
        return _left_out(f"An {'image' if block.type == 'image' else 'audio clip'}", block.mime_type, block.data)
    if isinstance(block.resource, TextResourceContents):
        return f"[{block.resource.uri}]\n{block.resource.text}"
    return _left_out(f"The file {block.resource.uri}", block.resource.mime_type, block.resource.blob)


def _left_out(what: str, media_type: str | None, base64: str) -> str:
    size = len(base64.rstrip("=")) * 3 // 4
    return f"[{what} ({media_type or 'unknown type'}, {size:,} bytes), which cannot be shown.]"


def _repeats(structured: Any, texts: list[str]) -> bool:
    """Servers should send structured content as text too. The SDK's wraps a plain value or a list in `result`."""
    read = list[Any](texts)
    for at, text in enumerate(texts):
        with suppress(ValueError, RecursionError):
            read[at] = json.loads(text)
    forms = [texts, read, *texts, *read]
    return structured in forms or any(structured == {"result": form} for form in forms)
