import asyncio
import re
from datetime import timedelta

import pytest
from aiohttp import web
from django.utils import timezone

from skillhub.tools import pages
from skillhub.tools.actions import purge_deleted_tools
from skillhub.tools.base import MAX_RESULT, OutcomeUnknown, ToolError
from skillhub.tools.models import KeptPage
from skillhub.tools.web import http_fetch
from tests.core.test_readable import pdf
from tests.support.processes import free_port
from tests.web.steps import call

LONG = " ".join(map(str, range(10_000)))
URL = "https://a.example/x"


@pytest.fixture
def fetch(user, site):
    def fetch(path="/page", seconds=10, by=user, **arguments):
        return call(http_fetch, by, {"url": site.origin + path} | arguments, seconds)

    return fetch


def test_a_result_names_the_address_that_it_ended_at(fetch, site, other_site):
    site.replies["/page"] = {"status": 302, "headers": {"Location": f"{other_site.origin}/new?id=7"}}
    other_site.replies["/new"] = {"body": pdf("Open at nine")}
    assert fetch() == f"Source: {other_site.origin}/new?id=7\n\nOpen at nine"


@pytest.mark.parametrize("read_on_at", ["/moved", "/page", "/page#part"])
def test_reading_on_continues_the_same_text_though_the_page_has_changed(fetch, site, read_on_at):
    site.replies |= {"/moved": {"status": 301, "headers": {"Location": "/page"}}, "/page": {"text": LONG}}
    part, text = fetch("/moved"), ""
    site.replies["/page"] = {"text": f"News! {LONG}"}
    while more := re.search(r"\n\[Clipped .* offset=(\d+) to read on\.\]$", part):
        assert len(part) <= MAX_RESULT
        text += part[: more.start()].removeprefix(f"Source: {site.origin}/page\n")
        part = fetch(read_on_at, offset=int(more[1]))
    assert text + part.removeprefix(f"Source: {site.origin}/page\n") == f"\n{LONG}"
    assert len(site.received) == 2
    assert "News!" in fetch()


def test_a_shorter_part_says_where_to_read_on(fetch, site):
    site.replies["/page"] = {"text": LONG}
    assert fetch(offset=100, max_characters=6000).endswith("Use offset=6100 to read on.]")


def test_a_long_address_never_pushes_the_offset_past_the_clip(fetch, site):
    site.replies["/page"] = {"text": LONG}
    parts = [fetch(f"/page?{'q' * 3000}", offset=offset) for offset in (0, 19_800)]
    assert [(len(part) <= MAX_RESULT, part.endswith("to read on.]")) for part in parts] == [(True, True)] * 2


def test_kept_text_is_one_users_and_goes_after_an_hour(fetch, site, join):
    site.replies["/page"] = {"text": LONG}
    fetch()
    assert "Fetched afresh" not in fetch(offset=100)
    assert "Fetched afresh" in fetch(offset=100, by=join("bo"))
    KeptPage.objects.update(fetched_at=timezone.now() - timedelta(minutes=61))
    assert "Fetched afresh" in fetch(offset=100)
    purge_deleted_tools()
    assert KeptPage.objects.count() == 1


def test_only_the_latest_pages_are_kept(fetch, site, monkeypatch):
    monkeypatch.setattr(pages, "MAX_KEPT", 2)
    site.replies["/page"] = {"text": LONG}
    for number in range(3):
        fetch(f"/page?{number}")
    assert ["afresh" in fetch(f"/page?{number}", offset=9) for number in (2, 1, 0)] == [False, False, True]


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_any_method_but_get_asks_and_is_more_than_opening_an_address(method):
    effects = http_fetch.checked_plan(None, {"url": URL, "method": method}).effects
    assert (effects.risky, effects.writes, effects.address, effects.origin) == (True, True, "", "https://a.example")


def test_a_plain_get_only_opens_its_address():
    effects = http_fetch.checked_plan(None, {"url": URL, "method": "GET", "body": ""}).effects
    assert (effects.risky, effects.writes, effects.address) == (False, False, URL)


@pytest.mark.parametrize(
    "more", [{"body": "x"}, {"body": {"a": 1}}, {"method": "TRACE"}, {"url": "a.example"}, {"content_type": "a\nb: c"}]
)
def test_a_request_that_makes_no_sense_is_refused(more):
    with pytest.raises(ToolError):
        http_fetch.checked_plan(None, {"url": URL} | more)


@pytest.mark.parametrize(
    ("arguments", "content_type", "sent"),
    [
        ({"body": {"a": "é"}}, "application/json", '{"a": "é"}'),
        ({"body": {}}, "application/json", "{}"),
        ({"body": "[1]"}, "application/json", "[1]"),
        ({"body": "hello"}, "text/plain; charset=utf-8", "hello"),
        ({"body": "<a/>", "content_type": "text/xml"}, "text/xml", "<a/>"),
        ({}, None, ""),
    ],
)
def test_a_body_is_sent_as_it_was_shown(fetch, site, arguments, content_type, sent):
    assert fetch(method="POST", **arguments).endswith("HTTP 200\nok")
    assert (site.received[0].headers.get("Content-Type"), site.received[0].body.decode()) == (content_type, sent)


def test_reading_on_never_repeats_a_write(fetch, site):
    site.replies["/page"] = {"text": LONG}
    fetch(method="POST", body="a")
    assert fetch(method="POST", body="a", offset=40_000).endswith(" 9999")
    with pytest.raises(ToolError, match="not sent again"):
        fetch(method="POST", body="b", offset=40_000)
    assert len(site.received) == 1


async def hang_up(request):
    request.transport.close()
    return web.Response()


@pytest.mark.parametrize(
    "reply", [hang_up, {"status": 502}, {"status": 504}, {"status": 302, "headers": {"Location": "/"}}]
)
def test_a_write_that_may_have_happened_is_unknown(fetch, site, reply):
    site.replies["/page"] = reply
    with pytest.raises(OutcomeUnknown):
        fetch(method="POST")
    assert len(site.received) == 1


def test_a_write_that_was_never_sent_or_was_refused_just_fails(fetch, site, settings):
    settings.INTERNAL_HOSTS.append(closed := f"127.0.0.1:{free_port()}")
    site.replies["/page"] = {"status": 422, "text": "name is missing"}
    for url, cause in [(f"http://{closed}/", "Could not connect"), (f"{site.origin}/page", "422.\nname is missing")]:
        with pytest.raises(ToolError, match=cause) as failure:
            fetch(url=url, method="POST")
        assert failure.type is ToolError


def test_a_write_with_an_unreadable_reply_is_still_done(fetch, site):
    site.replies["/page"] = {"status": 201, "body": b"\x89PNG", "content_type": "image/png"}
    assert "HTTP 201" in fetch(method="PUT")


def test_a_server_that_drips_is_cut_off_at_the_deadline(fetch, site):
    async def drip(request):
        await (response := web.StreamResponse()).prepare(request)
        while True:
            await response.write(b"a")
            await asyncio.sleep(0.05)

    site.replies["/page"] = drip
    with pytest.raises(ToolError, match="timed out"):
        fetch(seconds=0.3)
