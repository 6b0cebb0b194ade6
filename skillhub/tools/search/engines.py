"""The search services that an administrator can set up."""

import html
import re
import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from django.conf import settings

from skillhub.core import guarded, services
from skillhub.core.text import load_json
from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_list, as_text
from skillhub.tools.base import ToolError
from skillhub.tools.search import keyless
from skillhub.tools.search.query import Findings, Hit, Query

_SEARXNG_REFUSALS = {
    403: "An administrator must add json to search.formats in its settings.yml.",
    429: "Its limiter allows only a few searches an hour. An administrator can turn that off, or exempt Skillhub.",
}
_BRAVE_KEY = "The key was refused. An administrator must check SKILLHUB_BRAVE_KEY."
_TAVILY_REFUSALS = {
    401: "The key was refused. An administrator must check SKILLHUB_TAVILY_KEY.",
    403: "The account may not make this search.",
    432: "The plan's or the key's usage limit is reached. An administrator can raise it.",
    433: "The pay-as-you-go limit is reached. An administrator can raise it.",
}


def chosen() -> Callable[[Query], Findings]:
    """Only one: a query never goes to an engine that the administrator did not choose."""
    if settings.SEARXNG_URL:
        return searxng
    return brave if settings.BRAVE_KEY else tavily if settings.TAVILY_KEY else keyless.search


def searxng(query: Query) -> Findings:
    # Unquoted, :has would choose a language, <100 a timeout, and !!g would redirect the search to another site.
    words = re.sub(r"(?<!\S)[!:<]\S*", r'"\g<0>"', query.words)
    fields = {"q": words, "format": "json"} | ({"time_range": query.within} if query.within else {})
    response = _ask("SearXNG", "GET", f"{settings.SEARXNG_URL}/search?{urlencode(fields)}", query.seconds)
    reply = _reply("SearXNG", response, "results", _SEARXNG_REFUSALS)
    hits = _hits(reply["results"], "content", "publishedDate")
    failed = "; ".join(": ".join(map(str, as_list(each))) for each in as_list(reply.get("unresponsive_engines")))
    if failed and not hits:
        raise ToolError(f"The engines behind SearXNG did not answer ({failed[:300]}). Try again later.")
    return Findings("SearXNG", hits)


def brave(query: Query) -> Findings:
    fields = {"q": query.words, "count": query.count, "text_decorations": "false"}
    fields |= {"freshness": f"p{query.within[0]}"} if query.within else {}
    url = f"https://api.search.brave.com/res/v1/web/search?{urlencode(fields)}"
    response = _ask("Brave", "GET", url, query.seconds, {"X-Subscription-Token": settings.BRAVE_KEY})
    refusals = {401: _BRAVE_KEY, 403: _BRAVE_KEY}
    if b"SUBSCRIPTION_TOKEN_INVALID" in response.body:
        refusals[422] = _BRAVE_KEY
    if _month_is_spent(response):
        refusals[429] = "This month's searches are used up. An administrator can change the plan."
    reply = _reply("Brave", response, "type", refusals)
    hits = _hits(as_dict(reply.get("web")).get("results"), "description", "age")
    return Findings("Brave", [hit._replace(excerpt=html.unescape(hit.excerpt)) for hit in hits])


def tavily(query: Query) -> Findings:
    body = {"query": query.words, "max_results": query.count, "search_depth": "basic"}
    body |= {"time_range": query.within} if query.within else {}
    key = {"Authorization": f"Bearer {settings.TAVILY_KEY}"}
    response = _ask("Tavily", "POST", "https://api.tavily.com/search", query.seconds, key, body)
    reply = _reply("Tavily", response, "results", _TAVILY_REFUSALS)
    return Findings("Tavily", _hits(reply["results"], "content", "published_date"))


def _ask(
    engine: str, method: str, url: str, seconds: float, key: Mapping[str, str] = {}, body: Json | None = None
) -> guarded.Response:
    """Waits out a short throttle: models search several times at once, and a plan may allow one a second."""
    deadline, options = time.monotonic() + seconds, {"headers": {"Accept": "application/json"}, "json": body}
    while True:
        try:
            response = services.request(method, url, secret_headers=key, seconds=seconds, **options)
        except guarded.RequestFailed as error:
            raise ToolError(f"{engine} could not be searched. {error}") from None
        pause = _pause(response)
        if pause is None or (seconds := int(deadline - time.monotonic() - pause)) < 1:
            return response
        time.sleep(pause)


def _pause(response: guarded.Response) -> int | None:
    if response.status != HTTPStatus.TOO_MANY_REQUESTS or _month_is_spent(response):
        return None
    waits = _numbers(response, "x-ratelimit-reset") or _numbers(response, "retry-after")
    return max(1, waits[0]) if waits else None


def _month_is_spent(response: guarded.Response) -> bool:
    """Brave gives two numbers, for this second and this month. A plan with no monthly limit has 0 as that limit."""
    limits, remaining = (_numbers(response, f"x-ratelimit-{name}")[1:] for name in ("limit", "remaining"))
    return remaining == [0] and limits != [0]


def _numbers(response: guarded.Response, header: str) -> list[int]:
    value = response.headers.get(header, "")
    return [int(each) for each in value.split(",")] if re.fullmatch(r"\d{1,10}(, *\d{1,10})*", value) else []


def _reply(engine: str, response: guarded.Response, telltale: str, refusals: Mapping[int, str]) -> Json:
    """An error's own text is left out, since it may quote the key."""
    if response.status != HTTPStatus.OK:
        usual = {400: "It did not accept the query.", 422: "It did not accept the query."}
        usual[429] = "There were too many searches. Try again later."
        cause = refusals.get(response.status) or usual.get(response.status, "The search was not made.")
        raise ToolError(f"{engine} answered HTTP {response.status}. {cause}")
    try:
        reply = as_dict(load_json(response.body))
    except ValueError:
        reply = {}
    if telltale not in reply:
        raise ToolError(f"{engine} answered with something other than search results.")
    return reply


def _hits(results: Any, excerpt: str, date: str) -> list[Hit]:
    fields = ("title", "url", excerpt, date)
    return [Hit(*(as_text(as_dict(each).get(field)) for field in fields)) for each in as_list(results)]
