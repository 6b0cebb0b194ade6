"""Tools as a test has them: they look the same to the model and the policy, and can do nothing."""

from collections.abc import Callable
from typing import Any, NoReturn

from django.db import connection

from skillhub.accounts.models import User
from skillhub.chat.toolbox import Offer, Toolbox
from skillhub.engine.schema import Json
from skillhub.library.binding import LoadedSkill
from skillhub.tools.base import Plan, Tool, ToolContext, ToolError
from skillhub.tools.conversation import ask_user
from skillhub.tools.sandbox.commands import CommandTool


class _WouldWrite(Exception):
    pass


class _Reads:
    """Notes whether the database was read, and lets nothing else through."""

    happened = False

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if not sql.lstrip("( ").startswith("SELECT"):
            raise _WouldWrite
        self.happened = True
        return execute(sql, *rest)


class Prop(Tool):
    """It needs no connection or permission, since only the base class answers those questions."""

    def __init__(self, real: Tool) -> None:
        self.real = real
        self.ref, self.name, self.version, self.is_built_in = real.ref, real.name, real.version, real.is_built_in
        self.description, self.parameters, self.effects = real.description, real.parameters, real.effects

    def checked_plan(self, user: User, arguments: Json) -> Plan:
        """The tool's own checks, for a user who has no data.

        The file or event that a call names exists only in the case's canned results. So once a check has looked at
        stored data, its refusal does not count. Nor does the lack of a sandbox.
        """
        reads = _Reads()
        try:
            with connection.execute_wrapper(reads):
                return self.real.checked_plan(user, arguments)
        except _WouldWrite:
            return Plan("", self.effects)
        except ToolError:
            if reads.happened:
                return Plan("", self.effects)
            if isinstance(self.real, CommandTool) and self.real.obstacle(user):
                return super().checked_plan(user, arguments)
            raise

    def run(self, context: ToolContext, arguments: Json) -> NoReturn:
        raise AssertionError("A test answers each call from its case.")


class PropBox(Toolbox):
    def _offer(self, tool: Tool, skill: LoadedSkill | None = None) -> Offer:
        # The chat knows a question by the very tool, which only ever waits for its answer.
        return super()._offer(tool if tool is ask_user else Prop(tool), skill)

    def always_allows(self, tool: Tool, origin: str) -> bool:
        return False
