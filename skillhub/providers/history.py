"""Write a chat's history as messages that the strictest server accepts."""

from collections.abc import Mapping

from . import urls
from .identifiers import CallIds, fit_name
from .messages import AssistantMessage, Endpoint, Json, Prompt, UserMessage
from .turns import alternating, with_results
from .values import as_dict, as_list, is_json_object

_REPLAYED = ("reasoning_content", "reasoning_details", "extra_content")
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def wire_messages(endpoint: Endpoint, prompt: Prompt, names: Mapping[str, str]) -> list[Json]:
    identity, ids = endpoint.identity, CallIds()
    wire: list[Json] = [{"role": "system", "content": prompt.system}] if prompt.system else []
    for message in alternating(prompt.messages):
        if isinstance(message, UserMessage):
            wire.append({"role": "user", "content": _content(message)})
        else:
            wire += _step(message, names, ids, own=message.made_by == identity)
    _fill_required_fields([item for item in wire if item["role"] == "assistant"], urls.split(endpoint.url).hostname)
    return wire


def _content(message: UserMessage) -> str | list[Json]:
    if not message.images:
        return message.whole_text
    images: list[Json] = [{"type": "image_url", "image_url": {"url": image.data_url}} for image in message.images]
    return images + [{"type": "text", "text": message.whole_text}] * bool(message.whole_text)


def _step(message: AssistantMessage, names: Mapping[str, str], ids: CallIds, *, own: bool) -> list[Json]:
    opaque = {key: message.opaque[key] for key in _REPLAYED if own and key in message.opaque}
    # OpenRouter ties a signature to its call by id, so that id has to go back as it came.
    signed_ids = [as_dict(detail).get("id") for detail in as_list(opaque.get("reasoning_details"))]
    calls, results = [], []
    for call, result in with_results(message):
        id_ = ids.assign(call.id, keep=call.id in signed_ids)
        function = {
            "name": names.get(call.name) or fit_name(call.name),
            "arguments": call.arguments if is_json_object(call.arguments) else "{}",
        }
        extra = {"extra_content": call.opaque["extra_content"]} if own and "extra_content" in call.opaque else {}
        calls.append({"id": id_, "type": "function", "function": function, **extra})
        results.append({"role": "tool", "tool_call_id": id_, "content": result})
    assistant = {"role": "assistant", "content": message.text, **opaque}
    return [assistant | {"tool_calls": calls} if calls else assistant, *results]


def _fill_required_fields(replies: list[Json], host: str | None) -> None:
    """DeepSeek and Gemini want their field on every step. Behind a gateway, their earlier replies give them away."""
    if host == "api.deepseek.com" or any("reasoning_content" in reply for reply in replies):
        for reply in replies:
            reply.setdefault("reasoning_content", "")
    steps = [reply["tool_calls"] for reply in replies if "tool_calls" in reply]
    if (host or "").endswith(".googleapis.com") or any(map(_signed, steps)):
        for calls in steps:
            if not _signed(calls):  # Of parallel calls, Gemini signs only the first.
                for call in calls:
                    call["extra_content"] = _UNSIGNED


def _signed(calls: list[Json]) -> bool:
    return any("google" in as_dict(call.get("extra_content")) for call in calls)
