"""How a typed function becomes a tool."""

import inspect
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

import pydantic
from django.utils.functional import Promise

from skillhub.accounts.models import User
from skillhub.connectors.needs import Need
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools.base import Plan, Result, Tool, ToolContext, ToolError

Function = Callable[..., str | Result]
Planner = Callable[[User, Json, Effects], Plan]
Remarker = Callable[[ToolContext, Json], list[str]]
NeedFinder = Callable[[User], Need | None]


class FunctionTool(Tool):
    def __init__(
        self,
        function: Function,
        title: str | Promise,
        effects: Effects,
        planner: Planner | None = None,
        need: NeedFinder | None = None,
        remarks: Remarker | None = None,
    ) -> None:
        self.ref, self.name = f"built-in:{function.__name__}", function.__name__
        self.description, self.effects = " ".join((function.__doc__ or "").split()), effects
        self._function, self._title, self._planner, self._need, self._remarks = function, title, planner, need, remarks

    @cached_property
    def _model(self) -> type[pydantic.BaseModel]:
        _, *parameters = inspect.signature(self._function).parameters.values()
        fields: dict[str, Any] = {
            each.name: (each.annotation, ... if each.default is each.empty else each.default) for each in parameters
        }
        return pydantic.create_model(self.name, __config__={"extra": "forbid"}, **fields)

    @cached_property
    def parameters(self) -> Json:  # type: ignore[override]  # On first use: each takes milliseconds to build.
        return self._model.model_json_schema()

    @property
    def title(self) -> str:
        return str(self._title)

    @property
    def need_key(self) -> Hashable:
        return self._need

    def need(self, user: User) -> Need | None:
        return self._need(user) if self._need else None

    def plan(self, user: User, arguments: Json) -> Plan:
        try:
            self._model.model_validate(arguments)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            raise ToolError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
        return self._planner(user, arguments, self.effects) if self._planner else super().plan(user, arguments)

    def remarks(self, context: ToolContext, arguments: Json) -> list[str]:
        return self._remarks(context, arguments) if self._remarks else []

    def run(self, context: ToolContext, arguments: Json) -> str | Result:
        return self._function(context, **dict(self._model.model_validate(arguments)))


def tool(
    title: str | Promise,
    *,
    plan: Planner | None = None,
    need: NeedFinder | None = None,
    remarks: Remarker | None = None,
    **effects: Any,
) -> Callable[[Function], Tool]:
    """The model reads the function's name, signature and docstring. Its first parameter is the ToolContext."""
    effects.setdefault("writes", effects.get("risky", False))
    return lambda function: FunctionTool(function, title, Effects(**effects), plan, need, remarks)
