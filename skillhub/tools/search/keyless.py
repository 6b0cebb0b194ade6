"""The fallback that needs no key. `ddgs` scrapes public search engines, through an HTTP stack of its own."""

from skillhub.core.threads import in_a_thread
from skillhub.tools.base import ToolError
from skillhub.tools.search.query import Findings, Hit, Query

NAME = "public search engines (the fallback without a key)"
_TIMELESS = ("wikipedia", "grokipedia")  # They ignore a time limit, and are asked first.
_ADVICE = "For dependable search, an administrator can set up SearXNG, Brave or Tavily."


def search(query: Query) -> Findings:
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    def ask() -> list[dict[str, str]]:
        within = query.within and query.within[0]
        backend = ",".join(name for name in ENGINES["text"] if name not in _TIMELESS) if within else "auto"
        return DDGS(timeout=5).text(query.words, max_results=query.count, timelimit=within, backend=backend)

    # Its timeout is for each engine in turn, so it runs in a thread that can be left behind.
    outcome = in_a_thread("search", ask)
    try:
        found = outcome.result(query.seconds)
    except (TimeoutError, TimeoutException):
        raise ToolError(f"The search timed out at the {NAME}. {_ADVICE}") from None
    except DDGSException as error:
        # An engine that blocks us counts there as one with no results.
        cause = "found nothing or blocked the search" if "No results" in str(error) else "could not be reached"
        raise ToolError(f"The {NAME} {cause}. This does not show that nothing exists. {_ADVICE}") from None
    return Findings(NAME, [Hit(each["title"], each["href"], each["body"]) for each in found])
