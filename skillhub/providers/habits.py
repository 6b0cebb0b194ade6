"""What each model has refused, learnt from its errors, and how to ask it again."""

from dataclasses import replace

from .errors import ImagesRefused, ReasoningRefused, Refused, StreamOptionsRefused
from .messages import AssistantMessage, Endpoint, Json, Prompt, UserMessage


class Habits:
    """Each set holds endpoints' identities."""

    def __init__(self) -> None:
        self.refusing_stream_options: set[str] = set()
        self.binding_thinking: set[str] = set()
        self._blind: set[str] = set()

    def fitted(self, endpoint: Endpoint, prompt: Prompt) -> Prompt:
        sees = endpoint.identity not in self._blind if endpoint.sees_images is None else endpoint.sees_images
        return prompt if sees else _without_images(prompt)

    def concede(self, endpoint: Endpoint, prompt: Prompt, body: Json, error: Refused) -> Prompt | None:
        """The prompt for another try, or None if there is nothing left to give up."""
        match error:
            case StreamOptionsRefused() if endpoint.api == "chat" and "stream_options" in body:
                self.refusing_stream_options.add(endpoint.identity)
                return prompt
            case ImagesRefused(is_lasting=lasting) if not (lasting and endpoint.sees_images):
                simpler = _without_images(prompt)
                if lasting and simpler.messages != list(prompt.messages):
                    self._blind.add(endpoint.identity)
            case ReasoningRefused(is_lasting=True) if endpoint.identity not in self.binding_thinking:
                self.binding_thinking.add(endpoint.identity)
                return prompt if endpoint.api == "anthropic" else _without_reasoning(prompt)
            case ReasoningRefused():
                simpler = _without_reasoning(prompt)
            case _:
                return None
        return simpler if simpler.messages != list(prompt.messages) else None


def _without_images(prompt: Prompt) -> Prompt:
    messages = [each.keeping_images(0) if isinstance(each, UserMessage) else each for each in prompt.messages]
    return replace(prompt, messages=messages)


def _without_reasoning(prompt: Prompt) -> Prompt:
    """As if another model had written the history."""
    messages = [replace(each, made_by="") if isinstance(each, AssistantMessage) else each for each in prompt.messages]
    return replace(prompt, messages=messages)
