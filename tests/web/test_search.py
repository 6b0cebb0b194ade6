import threading

import ddgs
import pytest
from ddgs.exceptions import DDGSException, TimeoutException

from skillhub.engine.policy import Call, ChatFacts, Verdict, decide
from skillhub.tools.base import MAX_RESULT, ToolError
from skillhub.tools.search import engines as search_engines
from skillhub.tools.search.tool import web_search
from tests.support.pauses import pauses_of
from tests.support.processes import free_port
from tests.web.standins import BRAVE_KEY, PAGES, TAVILY_KEY
from tests.web.steps import call

ALL = ["SearXNG", "Brave", "Tavily"]
ADDRESSES = ("https://tea.example/wiki/Tea_%28drink%29", "https://green.example/")


def search(seconds=10, **arguments):
    return call(web_search, None, {"query": "tea"} | arguments, seconds)


@pytest.fixture(autouse=True)
def scraper(monkeypatch):
    """Stands in for ddgs in every test here. Set `answer` to what its `text` does."""

    class Scraper:
        asked = []

        def __init__(self, timeout):
            pass

        def text(self, query, *, max_results, timelimit, backend):
            Scraper.backends = set(backend.split(","))
            self.asked.append((query, max_results, timelimit))
            return Scraper.answer()

    monkeypatch.setattr(ddgs, "DDGS", Scraper)
    return Scraper


@pytest.fixture
def use(engines, settings):
    def use(engine):
        values = {"SearXNG": f"{engines.origin}/searx", "Brave": BRAVE_KEY, "Tavily": TAVILY_KEY}
        setattr(settings, "SEARXNG_URL" if engine == "SearXNG" else f"{engine.upper()}_KEY", values[engine])

    return use


@pytest.mark.parametrize("engine", ALL)
def test_every_engine_gives_links_to_cite(use, engine):
    use(engine)
    result = search()
    assert result.addresses == ADDRESSES
    assert result.text == (
        f"Results from {engine}:\n\n1. [Tea (a guide)]({ADDRESSES[0]})\nSteep for three minutes.\n\n"
        "2. [Green tea](https://green.example/)\nUse cooler water."
    )


@pytest.mark.parametrize(
    ("engine", "words", "period"),
    [
        ("SearXNG", "q", {"time_range": "week"}),
        ("Brave", "q", {"freshness": "pw"}),
        ("Tavily", "query", {"time_range": "week"}),
    ],
)
def test_the_words_the_period_and_the_count_arrive(use, engines, engine, words, period):
    use(engine)
    assert len(search(query="C++ & 茶 #1", recency="week", max_results=1).addresses) == 1
    assert engines.asked[0].items() >= ({words: "C++ & 茶 #1"} | period).items()


@pytest.mark.parametrize("engine", ALL)
def test_nothing_found_is_no_failure(use, engines, engine):
    use(engine)
    engines.pages = []
    assert search().text.startswith(f"{engine} found nothing")


def test_searxng_with_no_working_engine_is_an_outage(use, engines):
    use("SearXNG")
    engines.unresponsive = [["duckduckgo", "CAPTCHA"]]
    assert search().addresses == ADDRESSES
    engines.pages = []
    with pytest.raises(ToolError, match=r"did not answer \(duckduckgo: CAPTCHA\)"):
        search()


def test_searxng_without_json_says_how_to_turn_it_on(use, engines):
    use("SearXNG")
    engines.formats = ["html"]
    with pytest.raises(ToolError, match=r"search\.formats"):
        search()


def test_searxng_that_is_down_is_named(settings):
    settings.SEARXNG_URL = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(ToolError, match=r"SearXNG could not be searched\. Could not connect"):
        search()


@pytest.mark.parametrize("setting", ["BRAVE_KEY", "TAVILY_KEY"])
def test_a_wrong_key_names_its_setting_and_is_not_quoted(engines, settings, setting):
    setattr(settings, setting, "PLANTED-wrong")
    with pytest.raises(ToolError, match=f"SKILLHUB_{setting}") as failure:
        search()
    assert "PLANTED" not in str(failure.value)


def throttle(remaining, limit="1, 2000"):
    headers = {"X-RateLimit-Limit": limit, "X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": "1, 1419704"}
    return {"status": 429, "headers": headers}


FAILURES = [
    ("SearXNG", {"status": 429}, "limiter"),
    ("Brave", throttle("0, 0"), "month"),
    ("Tavily", {"status": 400}, "did not accept the query"),
    ("Tavily", {"status": 403}, "may not"),
    ("Tavily", {"status": 429, "headers": {"Retry-After": "60"}}, "too many"),
    ("Tavily", {"status": 432}, "usage limit"),
    ("Tavily", {"status": 433}, "pay-as-you-go"),
    *((engine, {"status": 503}, "HTTP 503") for engine in ALL),
    *((engine, {"text": body}, "other than search results") for engine in ALL for body in ("<html>Sign in", "{}")),
]


@pytest.mark.parametrize(("engine", "mishap", "cause"), FAILURES)
def test_a_failure_names_its_cause_and_goes_to_no_other_engine(use, engines, scraper, engine, mishap, cause):
    use(engine)
    engines.mishaps.append(mishap)
    with pytest.raises(ToolError, match=cause):
        search()
    assert (len(engines.asked), scraper.asked) == (1, [])


@pytest.mark.parametrize("mishap", [throttle("0, 1500"), throttle("0, 0", limit="50, 0")])
def test_a_second_of_throttling_is_waited_out(use, engines, mishap, monkeypatch):
    use("Brave")
    engines.mishaps.append(mishap)
    pauses = pauses_of(search_engines, monkeypatch)
    assert search().addresses == ADDRESSES
    assert pauses == [1]


def test_only_web_addresses_are_given_each_once_and_whole(use, engines):
    use("SearXNG")
    long_pages = [("t" * 5000, f"https://a.example/{n}{'x' * 950}", "e" * 5000) for n in range(12)]
    engines.pages = [("x", "javascript:alert(1)", ""), (None, PAGES[1][1], None), PAGES[1], *long_pages]
    result = search(max_results=10)
    assert result.addresses == (PAGES[1][1], *(url for _, url, _ in long_pages[:9]))
    assert len(result.text) <= MAX_RESULT


@pytest.mark.parametrize("query", [" ", "a " * 51, "a" * 401])
def test_a_query_that_an_engine_would_refuse_is_not_sent(query):
    with pytest.raises(ToolError, match="query"):
        web_search.checked_plan(None, {"query": query})


def test_a_search_asks_once_the_chat_holds_private_data_even_from_the_engines_own_host(use, engines):
    use("SearXNG")
    planned = Call(web_search.checked_plan(None, {"query": "tea"}).effects)
    assert decide(planned, ChatFacts()) is Verdict.RUN
    assert decide(planned, ChatFacts(frozenset({engines.origin}))) is Verdict.ASK_LEAK


def test_with_no_key_the_fallback_answers_under_its_own_label(scraper):
    scraper.answer = lambda: [{"title": title, "href": url, "body": text} for title, url, text in PAGES]
    result = search(recency="month")
    assert (result.addresses, scraper.asked) == (ADDRESSES, [("tea", 6, "m")])
    assert "fallback" in result.text.splitlines()[0]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (DDGSException("No results found."), "found nothing or blocked"),
        (DDGSException("ConnectError"), "could not be reached"),
        (TimeoutException("timed out"), "timed out"),
    ],
)
def test_the_fallbacks_silence_is_never_taken_for_nothing_found(scraper, error, cause):
    def fail():
        raise error

    scraper.answer = fail
    with pytest.raises(ToolError, match=cause):
        search()


def test_the_fallback_is_left_behind_at_the_deadline(scraper):
    released = threading.Event()
    scraper.answer = lambda: released.wait(30) and []
    with pytest.raises(ToolError, match="timed out"):
        search(seconds=0.1)
    released.set()


def test_a_period_leaves_out_the_fallbacks_engines_that_ignore_it(scraper):
    scraper.answer = list
    search()
    assert scraper.backends == {"auto"}
    search(recency="day")
    assert "duckduckgo" in scraper.backends
    assert scraper.backends.isdisjoint({"auto", "wikipedia", "grokipedia"})


def test_no_word_is_taken_for_a_command_to_searxng(use, engines):
    use("SearXNG")
    assert search(query="!!g css :has <100 site:tea.example wow!").addresses == ADDRESSES
    assert engines.asked[0]["q"] == '"!!g" css ":has" "<100" site:tea.example wow!'
