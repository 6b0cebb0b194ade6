from typing import Annotated
from urllib.parse import quote

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import Field

from skillhub.accounts.models import User
from skillhub.core import guarded
from skillhub.engine.policy import Effects
from skillhub.engine.schema import Json
from skillhub.tools.base import MAX_RESULT, Plan, Result, ToolContext, ToolError
from skillhub.tools.functions import tool
from skillhub.tools.search import engines
from skillhub.tools.search.query import Hit, Query, Recency

MAX_WORDS, MAX_HITS = 50, 10  # Brave's limit on words, kept for every engine.
MAX_ADDRESS = MAX_RESULT // MAX_HITS // 2  # So that no address is cut by the clip.
_UNUSED = Field(description="Not needed")  # Skills written for PhoneClaw pass these.


def _plan(user: User, arguments: Json, effects: Effects) -> Plan:
    if not 0 < len(arguments["query"].split()) <= MAX_WORDS:
        raise ToolError(f"query must have between 1 and {MAX_WORDS} words. Use a few keywords.")
    # No origin: even an engine on the same host as the chat's private data passes the query on.
    sent = {name: value for name, value in arguments.items() if name not in ("question", "planned_queries")}
    return Plan(_("Sends this query to a search engine."), effects, arguments=sent)


@tool(gettext_lazy("Search the web"), plan=_plan, returns_outside=True, sends_out=True)
def web_search(
    context: ToolContext,
    query: Annotated[str, Field(description="A few keywords", max_length=400)],
    max_results: Annotated[int, Field(ge=1, le=MAX_HITS)] = 6,
    recency: Annotated[Recency, Field(description="Only pages from the last day, week, month or year")] = "any",
    question: Annotated[str, _UNUSED] = "",
    planned_queries: Annotated[list[str] | str, _UNUSED] = "",
) -> Result:
    """Search the web. Gives titles, addresses and short excerpts."""
    within = None if recency == "any" else recency
    findings = engines.chosen()(Query(" ".join(query.split()), max_results, within, context.seconds))
    hits = _usable(findings.hits)[:max_results]
    if not hits:
        return Result(f"{findings.engine} found nothing. Try fewer or other words.")
    entries = [f"{number}. {_entry(hit)}" for number, hit in enumerate(hits, 1)]
    return Result("\n\n".join([f"Results from {findings.engine}:", *entries]), tuple(hit.url for hit in hits))


def _usable(hits: list[Hit]) -> list[Hit]:
    """Each web address once, spelled so that it can stand in a Markdown link."""
    by_address: dict[str, Hit] = {}
    for hit in hits:
        url = quote(hit.url.strip(), safe="%/:?#[]@!$&'*+,;=", errors="replace")
        if guarded.origin(url) and len(url) <= MAX_ADDRESS:
            by_address.setdefault(url, hit._replace(url=url))
    return list(by_address.values())


def _entry(hit: Hit) -> str:
    title = _line(hit.title, 150).translate(str.maketrans("[]\\", "()/")) or guarded.origin(hit.url)
    date = f" ({_line(hit.date, 40)})" if hit.date else ""
    return f"[{title}]({hit.url}){date}\n{_line(hit.excerpt, 600)}".strip()


def _line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[:limit]}…"
