"""A chat's history as every protocol needs it: the sides take turns, and each call has its result."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from .identifiers import digest
from .messages import AssistantMessage, Call, Endpoint, Json, UserMessage
from .values import as_dict, as_list

Message = UserMessage | AssistantMessage

_OPENING = UserMessage("(Earlier messages are left out.)")
_BRIDGE = AssistantMessage("Noted.")
_NO_RESULT = "Error: this call gave no result."


def alternating(messages: Sequence[Message]) -> list[Message]:
    """Many chat templates raise unless the user starts and the two sides take turns."""
    turns: list[Message] = []
    for message in messages:
        last = turns[-1] if turns else None
        match last, message:
            case _, AssistantMessage() if not (message.calls or message.text.strip()):
                pass
            case None, AssistantMessage():
                turns += [_OPENING, message]
            case AssistantMessage(calls=[_, *_]), UserMessage():
                turns += [_BRIDGE, message]
            case UserMessage() as first, UserMessage():
                turns[-1] = UserMessage(_joined(first.whole_text, message.whole_text), first.images + message.images)
            case AssistantMessage(text, []), AssistantMessage():
                turns[-1] = replace(message, text=_joined(text, message.text))
            case _:
                turns.append(message)
    return turns


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def with_results(message: AssistantMessage) -> Iterator[tuple[Call, str]]:
    for at, call in enumerate(message.calls):
        yield call, message.results[at] if at < len(message.results) else _NO_RESULT


def layout_of(parts: Sequence[Json], text: str, thinking: Collection[str]) -> Json:
    """A reply's reasoning, texts and the places of its calls, in order, to be stored. None may end in reasoning."""
    last = max((at for at, part in enumerate(parts) if part["type"] not in thinking), default=-1)
    return {"parts": list(parts[: last + 1]), "text": digest(text)}


def own_layout(message: AssistantMessage, endpoint: Endpoint, call_type: str) -> list[Json]:
    """The stored parts, if this model wrote them and the message is still what it wrote."""
    parts = [as_dict(part) for part in as_list(message.opaque.get("parts"))]
    places = sum(part.get("type") == call_type for part in parts)
    is_intact = places == len(message.calls) and message.opaque.get("text") == digest(message.text)
    return parts if is_intact and message.made_by == endpoint.identity else []


def filled(layout: Sequence[Json], call_type: str, calls: Sequence[Json]) -> list[Json]:
    remaining = iter(calls)
    return [part | next(remaining) if part["type"] == call_type else part for part in layout]
