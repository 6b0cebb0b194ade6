"""Tools that read the public web."""

from dataclasses import replace
from http import HTTPStatus
from typing import Annotated

from django.conf import settings
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core import guarded, readable
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools.base import Plan, Tool, ToolContext, ToolError, part_of
from skillhub.tools.functions import tool


def _plan_fetch(user: User, arguments: Json, effects: Effects) -> Plan:
    if not (origin := guarded.origin(arguments["url"])):
        raise ToolError("url must be a whole address that starts with https:// or http://.")
    return Plan(f"Opens a page at {origin}.", replace(effects, origin=origin, address=arguments["url"]))


@tool("Open a web page", plan=_plan_fetch, returns_outside=True, sends_out=True)
def http_fetch(
    context: ToolContext,
    url: Annotated[str, Field(description="The whole address, with https://", max_length=8000)],
    offset: Annotated[int, Field(description="Characters to skip, to read on in a long page", ge=0)] = 0,
) -> str:
    """Read the text of a web page, PDF or other text file."""
    try:
        response = guarded.request("GET", url, internal_hosts=settings.INTERNAL_HOSTS, seconds=context.seconds)
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise ToolError(f"{guarded.origin(response.url)} answered HTTP {response.status}.")
        text = readable.main_text(response)
    except (guarded.RequestFailed, readable.Unreadable) as error:
        raise ToolError(str(error)) from None
    if response.truncated:
        text += "\n[Clipped: the page is too large to download whole.]"
    return part_of(text, offset) or "The page is empty."


TOOLS: list[Tool] = [http_fetch]
