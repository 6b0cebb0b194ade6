import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from django.db import connection
from mcp.shared.auth import OAuthClientInformationFull
from starlette.responses import JSONResponse, Response

from skillhub.connectors.needs import NeedsConnection
from skillhub.tools.base import ToolError
from skillhub.tools.mcp.models import OAuthRecord
from tests.support.servers import passed

METADATA = "GET /.well-known/oauth-authorization-server"


def begin(ada, **fields):
    return ada.browser.post(f"{ada.path}/sign-in", fields)


def answer(ada, choice="Allow", **fields):
    """Goes through the service's pages, and returns the path that it sends the browser back to."""
    consent = httpx.get(begin(ada, **fields)["HX-Redirect"], verify=False, timeout=30).headers["location"]
    back = urlsplit(httpx.get(f"{consent}&answer={choice}", verify=False, timeout=30).headers["location"])
    return f"{back.path}?{back.query}"


def sign_in(ada):
    assert "Signed in to Tracker" in ada.browser.get(answer(ada), follow=True).text
    return ada


@pytest.fixture
def tracker(ada, start):
    tracker = start(oauth=True)
    ada.add(tracker.url)
    return tracker


@pytest.mark.parametrize("options", [{}, {"old": True, "stateless": False, "json_replies": False}])
def test_signing_in_registers_uses_pkce_and_names_the_resource(ada, start, signals, options):
    tracker = start(oauth=True, **options)
    assert "Not signed in" in ada.add(tracker.url).page
    assert ada.browser.get(answer(ada, next="/chats/7")).url == "/chats/7"
    assert signals == [ada.user]
    assert ada.accept().call(title="Mine") == "Filed Mine."
    exchange = parse_qs(next(each.body for each in tracker.seen if each.what == "POST /token").decode())
    assert exchange["resource"] == [tracker.url]
    assert "code_verifier" in exchange


@pytest.mark.parametrize("elsewhere", ["https://other.example/", "//other.example", "/\\other.example", "chat:new"])
def test_the_way_back_stays_on_this_site(ada, tracker, elsewhere):
    assert ada.browser.get(answer(ada, next=elsewhere)).url == ada.path


def test_the_callback_address_is_the_public_one(ada, tracker, settings):
    settings.PUBLIC_ORIGIN = "https://hub.example.com"
    asked = parse_qs(urlsplit(begin(ada)["HX-Redirect"]).query)
    assert asked["redirect_uri"] == [ada.server.callback]
    assert ada.server.callback.startswith("https://hub.example.com/tools/mcp/callback/")


def test_a_callback_counts_once_and_only_from_the_browser_that_began(ada, tracker, join):
    callback = answer(ada)
    for stranger in (join("bo").browser, ada.new_browser()):
        assert stranger.get(callback).status_code == 404
    assert "POST /token" not in tracker.requests
    assert [ada.browser.get(callback).status_code for _ in range(2)] == [302, 404]
    assert tracker.requests.count("POST /token") == 1


def test_a_callback_at_another_services_address_is_refused(ada, tracker):
    ada.browser.get(answer(ada).replace("/callback/", "/callback/other"))
    assert "POST /token" not in tracker.requests
    assert not ada.server.uses_oauth


def test_declining_says_so(ada, tracker, signals):
    assert "was declined" in ada.browser.get(answer(ada, "Deny"), follow=True).text
    assert (ada.server.turned_away, signals) == (True, [])


def test_a_client_registered_by_hand(ada, start):
    tracker = start(oauth=True, registers=False)
    form = begin(ada.add(tracker.url))["HX-Redirect"]
    assert ada.server.callback in ada.browser.get(form).text
    tracker.accounts.clients["my-client"] = OAuthClientInformationFull(
        client_id="my-client",
        client_secret="my-secret",
        redirect_uris=[ada.server.callback],
        scope="issues",
        token_endpoint_auth_method="client_secret_post",
    )
    ada.post("edit", name="Tracker", client_id="my-client", client_secret="wrong")
    assert "does not know this client" in ada.browser.get(answer(ada), follow=True).text
    ada.post("edit", name="Tracker", client_secret="my-secret")
    sign_in(ada).accept()
    tracker.accounts.access.clear()
    assert ada.call(title="Refreshed") == "Filed Refreshed."
    assert "my-" not in ada.browser.get(form).text


def test_a_saved_client_never_goes_to_another_sign_in_service(ada, tracker, start):
    ada.post("edit", name="Tracker", client_id="my-client", client_secret="my-secret")
    begin(ada)
    other = start(oauth=True)
    moved = {"resource": tracker.url, "authorization_servers": [other.origin]}
    tracker.faults["GET /.well-known/oauth-protected-resource/mcp"] = JSONResponse(moved)
    assert "another sign-in service" in begin(ada).text
    assert other.seen == []


def test_calls_that_find_the_token_expired_share_one_refresh_and_keep_the_rotated_token(ada, tracker):
    tracker.accounts.lifetime = 1
    sign_in(ada).accept()
    time.sleep(1)
    tracker.accounts.lifetime, tracker.accounts.refreshes = 3600, 0
    for expiries in (1, 2):
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda _: ada.call("tracker_issues_count"), range(4))) == ["0"] * 4
        assert tracker.accounts.refreshes == expiries
        tracker.accounts.access.clear()


def test_a_token_rotated_after_the_deadline_is_kept(ada, tracker, run_out):
    gate = threading.Event()

    async def slow(*_):
        run_out(20)
        await passed(gate)

    sign_in(ada).accept()
    tracker.accounts.access.clear()
    tracker.faults["POST /token"] = slow
    with pytest.raises(ToolError, match="did not answer"):
        ada.call(title="Late")
    gate.set()
    assert ada.call(title="Next") == "Filed Next."
    assert (tracker.accounts.refreshes, tracker.created) == (1, ["Next"])


def test_a_dead_grant_asks_for_a_sign_in_and_the_call_can_then_go_on(ada, tracker):
    before = sign_in(ada).accept().tools["tracker_create_issue"]
    tracker.accounts.withdraw()
    with pytest.raises(NeedsConnection) as waiting:
        ada.call(title="Waits")
    assert waiting.value.need == ada.tools[before.name].need(ada.user)
    assert waiting.value.need.path == f"{ada.path}/sign-in"
    after = sign_in(ada).tools[before.name]
    assert (after.need(ada.user), after.version, tracker.created) == (None, before.version, [])


def test_an_outage_leaves_the_grant_in_place(ada, tracker):
    sign_in(ada).accept()
    tracker.accounts.access.clear()
    tracker.faults["POST /token"] = Response(status_code=503)
    with pytest.raises(ToolError, match="HTTP 503") as failure:
        ada.call(title="Later")
    assert type(failure.value) is ToolError
    assert ada.tools["tracker_create_issue"].need(ada.user) is None
    assert tracker.accounts.issued[-1] in OAuthRecord.objects.get(expires_at=None).value


def test_a_call_that_needs_another_scope_asks_for_it(ada, tracker):
    sign_in(ada).accept()
    challenge = 'Bearer error="insufficient_scope", scope="admin"'
    tracker.faults["tools/call"] = Response(status_code=403, headers={"www-authenticate": challenge})
    with pytest.raises(NeedsConnection):
        ada.call(title="More")
    assert parse_qs(urlsplit(begin(ada)["HX-Redirect"]).query)["scope"] == ["issues admin"]


@pytest.mark.parametrize("action", ["sign-out", "delete", "edit"])
def test_leaving_a_server_revokes_its_tokens_and_sends_them_nowhere_else(ada, tracker, start, action):
    other = start()
    sign_in(ada).post(action, name="Tracker", url=other.url)
    assert (tracker.accounts.access, OAuthRecord.objects.count()) == ({}, 0)
    assert not [each for each in other.seen if "authorization" in each.headers]


@pytest.mark.parametrize("endpoint", ["issuer", "registration_endpoint", "token_endpoint"])
def test_each_address_that_the_server_picks_is_guarded(ada, tracker, start, settings, endpoint):
    unlisted = start(oauth=True)
    settings.INTERNAL_HOSTS = [tracker.host]
    if endpoint == "issuer":
        metadata = {"resource": tracker.url, "authorization_servers": [unlisted.origin]}
        tracker.faults["GET /.well-known/oauth-protected-resource/mcp"] = JSONResponse(metadata)
    else:
        metadata = httpx.get(tracker.origin + METADATA.removeprefix("GET "), verify=False, timeout=30).json()
        tracker.faults[METADATA] = JSONResponse(metadata | {endpoint: f"{unlisted.origin}/any"})
    reply = ada.browser.get(answer(ada), follow=True) if endpoint == "token_endpoint" else begin(ada)
    assert f"{unlisted.host} is not a public address" in reply.text
    assert unlisted.seen == []


def test_the_browser_is_sent_only_to_a_web_address(ada, tracker):
    metadata = httpx.get(tracker.origin + METADATA.removeprefix("GET "), verify=False, timeout=30).json()
    tracker.faults[METADATA] = JSONResponse(metadata | {"authorization_endpoint": "javascript:void(0)"})
    reply = begin(ada)
    assert (reply.status_code, reply.get("HX-Redirect")) == (422, None)
    assert "not an http or https URL" in reply.text


def test_a_server_without_oauth_says_so(ada, start):
    assert "offers no OAuth sign-in" in begin(ada.add(start().url)).text


def test_no_secret_is_stored_plain_or_shown(ada, tracker, caplog):
    sign_in(ada).accept()
    ada.post("edit", name="Tracker")
    assert ada.call(title=tracker.accounts.issued[0]) == "Filed [hidden]."
    ada.add(
        f"{tracker.url}/path-secret", "Other", headers="A: header-secret", client_id="i-d", client_secret="s-secret"
    )
    with connection.cursor() as cursor:
        dump = [cursor.execute(f"SELECT * FROM {table}").fetchall() for table in ("mcp_server", "mcp_oauthrecord")]
    everything = f"{dump} {ada.page} {ada.browser.get(f'{ada.path}/edit').text} {caplog.text}"
    planted = [*tracker.accounts.issued, *tracker.accounts.clients, "path-secret", "header-secret", "s-secret"]
    assert [secret for secret in planted if secret in everything] == []
