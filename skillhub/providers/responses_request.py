"""The body of a request to OpenAI's Responses API."""

from collections.abc import Mapping

from .identifiers import CallIds, fit_name, wire_names
from .messages import AssistantMessage, Endpoint, Json, Prompt, UserMessage
from .request import without_idle_tool_fields
from .schemas import plain_schema
from .turns import alternating, filled, own_layout, with_results
from .values import is_json_object


def request_body(endpoint: Endpoint, prompt: Prompt, *, ollama: bool = False) -> Json:
    names, ids = wire_names(prompt.tools), CallIds()
    items: list[Json] = []
    for message in alternating(prompt.messages):
        items += [_question(message)] if isinstance(message, UserMessage) else _step(message, endpoint, names, ids)
    body = {
        "store": False,  # Or OpenAI keeps the chat for 30 days or more.
        **endpoint.options,
        **({"instructions": prompt.system} if prompt.system else {}),
        "model": endpoint.model,
        "input": items,
        "stream": True,
        "tools": [
            {
                "type": "function",
                "name": names[tool.name],
                "description": tool.description,
                "parameters": plain_schema(tool.parameters, describe_limits=ollama),
                "strict": False,  # Or every optional argument becomes a required one.
            }
            for tool in prompt.tools
        ],
    }
    return without_idle_tool_fields(body)


def _question(message: UserMessage) -> Json:
    images = [{"type": "input_image", "image_url": image.data_url, "detail": "auto"} for image in message.images]
    return {"type": "message", "role": "user", "content": [*images, {"type": "input_text", "text": message.whole_text}]}


def _step(message: AssistantMessage, endpoint: Endpoint, names: Mapping[str, str], ids: CallIds) -> list[Json]:
    layout = own_layout(message, endpoint, "function_call")
    calls, results = [], []
    for call, result in with_results(message):
        id_ = ids.assign(call.id, keep=bool(layout))
        name, arguments = names.get(call.name) or fit_name(call.name), call.arguments
        arguments = arguments if is_json_object(arguments) else "{}"
        calls.append({"type": "function_call", "call_id": id_, "name": name, "arguments": arguments})
        results.append({"type": "function_call_output", "call_id": id_, "output": result})
    if layout and all(map(_is_self_contained, layout)):
        return filled(layout, "function_call", calls) + results
    # With no item ids, which the server would look up along with the reasoning that led to them.
    said = {"type": "message", "role": "assistant", "content": message.text}
    phase = [{"phase": part["phase"]} for part in layout if part.get("phase")]
    return [said | (phase[-1] if phase else {})] * bool(message.text.strip()) + calls + results


def _is_self_contained(item: Json) -> bool:
    """Nothing is stored on the server, so reasoning that is only an id cannot be found again."""
    return item["type"] != "reasoning" or bool(item.get("encrypted_content") or item.get("content"))
