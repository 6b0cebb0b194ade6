"""What applies in a chat, and where each setting came from. Plain values in and out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, NamedTuple, TypeVar

T = TypeVar("T")
Source = Literal["default", "project", "agent", "chat"]
NO_AGENT = 0


class Setting(NamedTuple, Generic[T]):
    value: T
    source: Source


@dataclass(frozen=True)
class Choices:
    """Those of a chat or of a project. None, or no entry, leaves the choice to the level above."""

    tools: bool | None = None
    agent: int | None = None  # An id, or NO_AGENT.
    skills: Mapping[int, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Resolved:
    tools: Setting[bool]
    agent: Setting[int]
    skills: Mapping[int, Setting[bool]]  # On: active for every message. Off: out of reach.

    @property
    def is_open(self) -> bool:
        """Whether the user's enabled skills and every-chat tools are within reach."""
        return self.tools.value and self.agent.value == NO_AGENT

    @property
    def on(self) -> list[int]:
        return [pk for pk, setting in self.skills.items() if setting.value and self.tools.value]

    @property
    def off(self) -> set[int]:
        return {pk for pk, setting in self.skills.items() if not setting.value}

    def allows(self, skill_id: int) -> bool:
        setting = self.skills.get(skill_id)
        return self.tools.value and setting.value if setting else self.is_open


def resolve(chat: Choices, project: Choices, skills_of: Callable[[int], Sequence[int]]) -> Resolved:
    """The chat wins over its project. An agent's skills can be switched off, and no other can be switched on."""
    agent = _nearest(chat.agent, project.agent, NO_AGENT)
    skills: dict[int, Setting[bool]] = {pk: Setting(on, "project") for pk, on in project.skills.items()}
    skills |= {pk: Setting(on, "chat") for pk, on in chat.skills.items()}
    if agent.value != NO_AGENT:
        skills = {pk: skills.get(pk, Setting(True, "agent")) for pk in skills_of(agent.value)}
    return Resolved(_nearest(chat.tools, project.tools, True), agent, skills)


def _nearest(of_chat: T | None, of_project: T | None, default: T) -> Setting[T]:
    if of_chat is not None:
        return Setting(of_chat, "chat")
    return Setting(default, "default") if of_project is None else Setting(of_project, "project")
