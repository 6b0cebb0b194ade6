"""The body of a chat completion request."""

from .history import wire_messages
from .identifiers import wire_names
from .messages import Endpoint, Json, Prompt
from .schemas import plain_schema


def request_body(endpoint: Endpoint, prompt: Prompt, *, ollama: bool = False) -> Json:
    names = wire_names(prompt.tools)
    body = {
        "stream_options": {"include_usage": True},
        **endpoint.options,
        "model": endpoint.model,
        "messages": wire_messages(endpoint, prompt, names),
        "stream": True,
        "tools": [
            {
                "type": "function",
                "function": {
                    "name": names[tool.name],
                    "description": tool.description,
                    "parameters": plain_schema(tool.parameters, describe_limits=ollama),
                },
            }
            for tool in prompt.tools
        ],
    }
    return without_idle_tool_fields(body)


def without_idle_tool_fields(body: Json) -> Json:
    """Servers refuse an empty list of tools, and the options that go with tools."""
    idle = () if body["tools"] else ("tools", "tool_choice", "parallel_tool_calls")
    return {field: value for field, value in body.items() if field not in idle}
