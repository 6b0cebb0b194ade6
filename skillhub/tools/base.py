"""What every tool is, and how a typed function becomes one."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import pydantic

from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json, check_arguments

MAX_RESULT = 20_000
# The chat's own tools.
RESERVED_NAMES = ("load_skill", "search_skills", "read_skill_file", "ask_user")


class ToolError(Exception):
    """The model and the user both read the text."""


class OutcomeUnknown(ToolError):
    """The action may have happened."""


@dataclass(frozen=True)
class ToolContext:
    call_id: UUID
    seconds: float


@dataclass(frozen=True)
class Plan:
    """What a call would do, in words for its card and as facts for the policy."""

    summary: str
    effects: Effects


def part_of(text: str, offset: int) -> str:
    """As much of a long text as one result holds, with how to read on."""
    if offset and offset >= len(text):
        raise ToolError(f"There are only {len(text):,} characters.")
    end = offset + MAX_RESULT - 200
    more = f"\n[Clipped at {end:,} of {len(text):,} characters. Use offset={end} to read on.]"
    return text[offset:end] + (more if end < len(text) else "")


class Tool(ABC):
    ref: str  # Names this tool for good, whatever it is called.
    name: str
    description: str
    parameters: Json
    effects: Effects
    version = 1

    @property
    def title(self) -> str:
        words = self.name.replace("_", " ").replace("-", " ")
        return words[:1].upper() + words[1:]

    @property
    def obstacle(self) -> str:
        """Why a call would fail at present, if that is known."""
        return ""

    def checked_plan(self, arguments: Json) -> Plan:
        try:
            check_arguments(self.parameters, arguments)
        except ValueError as error:
            raise ToolError(f"The arguments do not fit {self.name}: {error}.") from None
        return self.plan(arguments)

    def plan(self, arguments: Json) -> Plan:
        return Plan("", self.effects)

    @abstractmethod
    def run(self, context: ToolContext, arguments: Json) -> str: ...


Planner = Callable[[Json, Effects], Plan]


class FunctionTool(Tool):
    def __init__(self, function: Callable[..., str], title: str, effects: Effects, planner: Planner | None) -> None:
        self.ref, self.name = f"built-in:{function.__name__}", function.__name__
        self.description, self.effects = " ".join((function.__doc__ or "").split()), effects
        self._function, self._title, self._planner = function, title, planner
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        self._model = pydantic.create_model(self.name, __config__={"extra": "forbid"}, **fields)
        self.parameters = self._model.model_json_schema()

    @property
    def title(self) -> str:
        return self._title

    def plan(self, arguments: Json) -> Plan:
        return self._planner(arguments, self.effects) if self._planner else super().plan(arguments)

    def run(self, context: ToolContext, arguments: Json) -> str:
        return self._function(context, **dict(self._model.model_validate(arguments)))


def tool(title: str, *, plan: Planner | None = None, **effects: Any) -> Callable[[Callable[..., str]], Tool]:
    """The model reads the function's name, signature and docstring. Its first parameter is the ToolContext."""
    effects.setdefault("writes", effects.get("risky", False))
    return lambda function: FunctionTool(function, title, Effects(**effects), plan)
