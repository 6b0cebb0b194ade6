"""Tools that read the public web."""

import json
import time
from dataclasses import replace
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core import guarded, readable
from skillhub.core.text import clip
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools import exchange, pages
from skillhub.tools.base import MAX_RESULT, Plan, Tool, ToolContext, ToolError, part_of
from skillhub.tools.functions import tool
from skillhub.tools.search.tool import web_search

MAX_CHARACTERS = 1_000_000
Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]


def _plan_fetch(user: User, arguments: Json, effects: Effects) -> Plan:
    url, method = arguments["url"], arguments.get("method", "GET")
    if not (origin := guarded.origin(url)):
        raise ToolError("url must be a whole address that starts with https:// or http://.")
    if method == "GET":
        if arguments.get("body"):
            raise ToolError("A GET request has no body. Leave body out, or choose another method.")
        return Plan(_("Opens a page at %(origin)s.") % {"origin": origin}, replace(effects, origin=origin, address=url))
    if arguments.get("offset"):
        return Plan(
            _("Reads on in the reply from %(origin)s, and sends nothing.") % {"origin": origin},
            replace(effects, risky=True),
        )
    summary = _("Sends a %(method)s request to %(origin)s, which may change something there.") % {
        "method": method,
        "origin": origin,
    }
    return Plan(summary, replace(effects, origin=origin, risky=True, writes=True))


@tool(gettext_lazy("Open a web address"), plan=_plan_fetch, returns_outside=True, sends_out=True)
def http_fetch(
    context: ToolContext,
    url: Annotated[str, Field(description="The whole address, with https://", max_length=8000)],
    offset: Annotated[int, Field(description="Characters to skip, to read on in a long page", ge=0)] = 0,
    max_characters: Annotated[int, Field(description="To read less at once", ge=100)] = MAX_RESULT,
    method: Annotated[Method, Field(description="Any but GET asks the user first")] = "GET",
    body: Annotated[str | Json, Field(description="What to send, unless the method is GET")] = "",
    content_type: Annotated[str, Field(description="Of a body that is not JSON", pattern="^[ -~]{0,100}$")] = "",
) -> str:
    """Read the text of a web page, PDF or other text file, or send a request to a web API."""
    content = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
    key = pages.key_of(method, url, content)
    if offset and (text := pages.kept(context.user, key)):
        return _part(text, offset, max_characters)
    if offset and method != "GET":
        raise ToolError("That reply is no longer kept, and the request was not sent again.")
    address, text = _fetch(context, method, url, content, content_type)
    if len(text) > pages.SHORTEST:
        pages.keep(context.user, text, asked=key, reached=pages.key_of(method, address, content))
    return _part(text, offset, max_characters, "[Fetched afresh: the page may have changed since its earlier parts.]\n")


def _part(text: str, offset: int, most: int, notice: str = "") -> str:
    """The text starts with its source. Later parts repeat that line, unless a long address leaves no room."""
    part = part_of(text, offset, most)
    if not offset:
        return part
    source, part = text[: text.index("\n") + 1], notice + part
    return source + part if len(source + part) <= MAX_RESULT else part


def _fetch(context: ToolContext, method: str, url: str, content: str, content_type: str) -> tuple[str, str]:
    writes, deadline = method != "GET", time.monotonic() + context.seconds
    headers = {"Content-Type": content_type or _type_of(content)} if content and writes else {}
    body = content.encode() if headers else None
    response = exchange.send(context, method, url, writes=writes, headers=headers, content=body)
    status = f"{guarded.origin(response.url)} answered HTTP {response.status}."
    try:
        text = readable.main_text(response, max(1, deadline - time.monotonic()))
    except readable.Unreadable as error:
        exchange.require_success(response, status, writes=writes)
        if not writes:
            raise ToolError(str(error)) from None
        text = str(error)  # The write happened, whatever its reply looks like.
    exchange.require_success(response, f"{status}\n{text[:1000]}".strip(), writes=writes)
    if response.truncated:
        text += "\n[Clipped: the page is too large to download whole.]"
    text = f"HTTP {response.status}\n{text}".strip() if writes else text or "The page is empty."
    return response.url, f"Source: {response.url}\n\n{clip(text, MAX_CHARACTERS)}"


def _type_of(content: str) -> str:
    return "application/json" if content.lstrip().startswith(("{", "[")) else "text/plain; charset=utf-8"


TOOLS: list[Tool] = [web_search, http_fetch]
