"""Tools that need nothing outside the chat."""

from typing import Annotated

from django.utils import timezone
from django.utils.translation import gettext_lazy
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools.base import Look, Plan, Tool, ToolContext, ToolError
from skillhub.tools.functions import tool

MAX_OPTIONS = 8


def _plan_question(user: User, arguments: Json, effects: Effects) -> Plan:
    given = arguments.get("options", [])
    options = list(dict.fromkeys(filter(None, map(str.strip, given.split("|") if isinstance(given, str) else given))))
    if len(options) > MAX_OPTIONS:
        raise ToolError(f"Give at most {MAX_OPTIONS} options.")
    facts = {"question": arguments["question"], "options": options, "recommended": arguments.get("recommended", "")}
    return Plan("", effects, Look("question", facts, covers=tuple(facts)))


@tool(gettext_lazy("Question"), plan=_plan_question)
def ask_user(
    context: ToolContext,
    question: Annotated[str, Field(min_length=1, max_length=2000)],
    options: Annotated[list[str] | str, Field(description="Short answers to choose from")] = "",
    recommended: Annotated[str, Field(description="The option that you would choose")] = "",
) -> str:
    """Ask the user one question and wait for the answer. They can choose an option or write their own."""
    raise ToolError("Only the user can answer this, on its card in a chat.")


@tool(gettext_lazy("Read the clock"))
def get_time(context: ToolContext) -> str:
    """Get the user's local date, time and time zone."""
    now = timezone.now().astimezone(context.user.zone)
    return f"{now:%A} {now.isoformat(timespec='seconds')}, {now.tzinfo}"


TOOLS: list[Tool] = [ask_user, get_time]
