"""What such tools share. The page does the work and replies; a worker turns that reply into the result."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import pydantic
from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from skillhub.accounts.models import User
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.tools.base import Look, Plan, Result, ToolContext, ToolError
from skillhub.tools.functions import Function, FunctionTool


class Reply(pydantic.BaseModel):
    """What a page, or an API client in its place, sends for one tool."""

    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)

    @abstractmethod
    def kept(self, user: User, arguments: Json) -> Json:
        """As much as the tool needs, and never empty. Raises ValidationError for the user to read."""


class PageTool(FunctionTool):
    def __init__(self, function: Function, title: str, effects: Effects, kind: Kind, reply: type[Reply]) -> None:
        super().__init__(function, title, effects, self._show, lambda user: permissions.need(user, kind))
        self._reply = reply

    @property
    def title(self) -> str:
        return gettext(super().title)

    def _show(self, user: User, arguments: Json, effects: Effects) -> Plan:
        facts = self._model.model_validate(arguments).model_dump()
        return Plan("", effects, Look(f"device/{self.name}", facts, covers=tuple(facts)))

    def accept(self, user: User, arguments: Json, reply: Json) -> Json:
        try:
            checked = self._reply.model_validate(reply)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            about = {"name": ".".join(map(str, first["loc"]))[:100], "problem": first["msg"]}
            raise ValidationError(gettext("The reply cannot be used. %(name)s: %(problem)s.") % about) from None
        return checked.kept(user, self._model.model_validate(arguments).model_dump())

    def run(self, context: ToolContext, arguments: Json) -> str | Result:
        if not context.reply:
            raise ToolError("Only the user's browser can do this, from its card in a chat.")
        return super().run(context, arguments)


def page_tool(
    title: str, kind: Kind, reply: type[Reply], of: type[PageTool] = PageTool, **effects: Any
) -> Callable[[Function], PageTool]:
    """Its card is `templates/cards/device/NAME.html`, and its action has the same name in `page-call.js`."""
    writes = effects.get("writes", False)
    return lambda function: of(function, title, Effects(risky=writes, always_asks=writes, **effects), kind, reply)
