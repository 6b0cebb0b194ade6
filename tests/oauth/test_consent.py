import re
from dataclasses import replace
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest
from django.contrib.messages import get_messages
from django.test import Client
from django.utils import timezone

from skillhub.connectors import grants, needs
from skillhub.connectors.models import ConsentRequest, Grant, OAuthClient
from skillhub.connectors.needs import NeedsConnection
from skillhub.connectors.oauth import exchange
from skillhub.connectors.oauth.providers import GOOGLE
from skillhub.teams import blocks
from skillhub.teams.actions import create_team
from tests.oauth.calls import CALENDAR, call, let_expire, standing
from tests.support.marks import all_rows
from tests.support.oauth import answer, grant, register


@pytest.fixture(autouse=True)
def _registered(db, google, microsoft):
    for accounts in (google, microsoft):
        register(accounts)
        accounts.redirect_uris = {f"http://testserver/connections/{accounts.provider}/callback"}


def begin(user, accounts, path=None, **form):
    form = form if path else {"feature": ["calendar", "mail"]} | form
    return user.client.post(path or f"/connections/{accounts.provider}/connect", form)["HX-Redirect"]


def come_back(client, address):
    """The last notice that the user is shown."""
    return str(list(get_messages(client.get(address).wsgi_request))[-1])


def connect(user, accounts, **choices):
    return come_back(user.client, answer(begin(user, accounts), **choices))


def disconnect(user, accounts):
    return user.client.post(f"/connections/{accounts.provider}/disconnect").text


def last_asked(accounts):
    return {scope.rpartition("/")[2] for scope in accounts.asked[-1]["scope"].split()}


def test_connecting_stores_a_grant_tells_the_chats_and_returns_to_next(ada, accounts):
    told = []

    def listen(user, **_):
        told.append((user, standing(user, accounts)))

    needs.connected.connect(listen)
    reply = ada.client.get(answer(begin(ada, accounts, next="/chats/7?a=b")))
    assert (reply.url, told) == ("/chats/7?a=b", [(ada, "Ready")])
    assert grants.account_of(ada, accounts.provider) == "ada@example.org"
    assert "not used yet" in ada.client.get("/connections").text
    assert call(ada, accounts) == 200
    assert "last used just now" in ada.client.get("/connections").text


def test_a_connection_outlasts_signing_out_and_two_expiries(ada, accounts):
    connect(ada, accounts)
    ada.client.post("/sign-out")
    ada.client.force_login(ada)
    for _ in range(2):
        let_expire()
        assert call(ada, accounts) == 200
    assert len(accounts.refreshes) == 2


def test_google_is_asked_for_the_least_and_for_a_refresh_token_every_time(ada, google):
    for _ in range(2):
        connect(ada, google)
        assert last_asked(google) == {"openid", "email", "calendar.events"}
        assert Grant.objects.get().refresh_token == google.secrets[-1]
    assert google.revocations == []


def test_a_card_asks_for_its_feature_and_for_what_is_already_granted(ada, microsoft):
    def follow_card(scope):
        ada.client.get(answer(begin(ada, microsoft, grants.need(ada, "microsoft", [scope]).path)))
        return last_asked(microsoft) - {"openid", "profile", "email", "offline_access"}

    assert follow_card("Calendars.Read") == {"Calendars.ReadWrite"}
    assert follow_card("Mail.Send") == {"Calendars.ReadWrite", "Mail.ReadWrite", "Mail.Send"}
    assert standing(ada, microsoft, ["Calendars.Read", "Mail.Read", "Mail.Send"]) == "Ready"


def test_a_feature_left_out_stays_off_though_microsoft_remembers_it(ada, microsoft):
    microsoft.reply_changes = {"scope": "Calendars.ReadWrite Mail.ReadWrite Mail.Send"}
    ada.client.get(answer(begin(ada, microsoft, feature="calendar")))
    let_expire()
    assert call(ada, microsoft) == 200
    assert standing(ada, microsoft, ["Mail.Read"]) == "Not granted"


@pytest.mark.parametrize(
    "scope", [None, "calendars.readwrite", "https://graph.microsoft.com/Calendars.ReadWrite%20openid"]
)
def test_every_spelling_of_the_granted_scopes_is_understood(ada, microsoft, scope):
    microsoft.reply_changes = {"scope": scope}
    connect(ada, microsoft)
    assert standing(ada, microsoft) == "Ready"


def test_a_wider_scope_in_the_reply_covers_the_one_asked_for(ada, google):
    google.reply_changes = {"scope": "https://www.googleapis.com/auth/calendar"}
    connect(ada, google)
    assert standing(ada, google) == "Ready"


def test_a_partly_granted_consent_gives_the_features_that_were_granted(ada, microsoft):
    notice = connect(ada, microsoft, untick=["Calendars.ReadWrite"])
    assert notice == "ada@example.org is connected. Not granted: see, add, change and delete events."
    assert (standing(ada, microsoft), standing(ada, microsoft, ["Mail.Send"])) == ("Not granted", "Ready")
    page = ada.client.get("/connections").text
    assert re.findall(r">(Granted|Not granted)<", page) == ["Not granted", "Granted", "Granted"]


def test_a_consent_to_nothing_is_not_shown_as_connected(ada, google):
    connect(ada, google, untick=["calendar.events"])
    assert standing(ada, google) == "Not granted"
    assert "Nothing granted" in ada.client.get("/connections").text


def test_cancelling_keeps_the_old_grant_and_returns_to_next(ada, accounts):
    grant(ada, accounts, CALENDAR[accounts.provider])
    reply = ada.client.get(answer(begin(ada, accounts, next="/chats/7"), answer="cancel"))
    assert reply.url == "/chats/7"
    assert "was not allowed. Nothing has changed." in ada.client.get("/connections").text
    assert call(ada, accounts) == 200


def test_another_refusal_is_named_by_its_codes_alone(ada, microsoft):
    address = answer(begin(ada, microsoft), answer="cancel")
    address = address.replace("access_denied", "consent_required&error_description=AADSTS65001:+Call+555-0100")
    assert come_back(ada.client, address) == (
        "Could not connect. Microsoft refused the request (consent_required, AADSTS65001)."
    )


def test_a_public_client_sends_no_secret(ada, microsoft):
    microsoft.is_public = True
    OAuthClient.objects.update(secret="")
    connect(ada, microsoft)
    let_expire()
    assert call(ada, microsoft) == 200


def test_one_tenant_is_used_throughout_and_refuses_another_tenants_token(ada, microsoft):
    OAuthClient.objects.filter(pk="microsoft").update(tenant=microsoft.tenant_id)
    assert f"/{microsoft.tenant_id}/oauth2/" in begin(ada, microsoft)
    microsoft.claim_changes = {"tid": "other", "iss": "https://login.microsoftonline.com/other/v2.0"}
    assert "could not be verified" in connect(ada, microsoft)
    microsoft.claim_changes = {}
    assert connect(ada, microsoft) == "ada@example.org is connected."


@pytest.mark.parametrize("claims", [{"aud": "another-app"}, {"exp": 1}, {"iss": "https://example.com"}, {"oid": ""}])
def test_an_id_token_that_is_not_for_us_stores_nothing(ada, microsoft, claims):
    microsoft.claim_changes = claims
    assert connect(ada, microsoft).startswith("Could not connect.")
    assert not Grant.objects.exists()


def test_a_failed_exchange_names_its_cause_and_stores_nothing(ada, accounts):
    accounts.will_fail(503)
    assert "not available just now" in connect(ada, accounts)
    accounts.reply_changes = {"access_token": None}
    assert "could not be verified" in connect(ada, accounts)
    accounts.code_lifetime = 0
    assert "invalid_grant" in connect(ada, accounts)
    OAuthClient.objects.update(secret="PLANTED-but-wrong")
    assert "does not accept Skillhub's client ID or secret" in connect(ada, accounts)
    assert "PLANTED" not in ada.client.get("/connections").text
    assert not Grant.objects.exists()


def test_a_callback_works_once_and_only_for_the_browser_and_user_that_began_it(ada, join, accounts):
    address, other_browser = answer(begin(ada, accounts)), Client()
    other_browser.force_login(ada)
    other = "google" if accounts.provider == "microsoft" else "microsoft"
    for client, tried in [
        (join("bo").client, address),
        (other_browser, address),
        (ada.client, address.replace(f"/{accounts.provider}/", f"/{other}/")),
        (ada.client, address + "%00"),
        (ada.client, address.partition("&state")[0]),
    ]:
        assert "Nothing has changed" in come_back(client, tried)
    assert (accounts.token_requests, Grant.objects.count()) == ([], 0)
    assert "is connected" in come_back(ada.client, address)
    assert "already used" in come_back(ada.client, address)
    assert (len(accounts.token_requests), Grant.objects.get().user) == (1, ada)


def test_a_late_callback_is_refused_and_its_row_is_cleared_away(ada, google):
    address = answer(begin(ada, google))
    ConsentRequest.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "too old" in come_back(ada.client, address)
    begin(ada, google)
    assert ConsentRequest.objects.count() == 1


def test_two_tabs_each_return_to_their_own_page(ada, accounts):
    first, second = (begin(ada, accounts, next=path) for path in ("/chats/1", "/chats/2"))
    assert [ada.client.get(answer(each)).url for each in (first, second)] == ["/chats/1", "/chats/2"]
    assert Grant.objects.count() == 1


@pytest.mark.parametrize("path", ["https://example.com/", "//example.com", "///example.com", "chats", "/" + "a" * 3000])
def test_next_must_be_a_path_on_this_site(ada, google, path):
    assert ada.client.get(answer(begin(ada, google, next=path))).url == "/connections"


def test_characters_that_browsers_read_as_a_host_are_encoded_in_next(ada, google):
    assert ada.client.get(answer(begin(ada, google, next="/\\\t/a.example\0"))).url == "/%5C%09/a.example%00"


def test_behind_a_proxy_both_legs_use_the_public_address(ada, accounts, settings):
    settings.PUBLIC_ORIGIN = "https://hub.example.com"
    accounts.redirect_uris = {f"https://hub.example.com/connections/{accounts.provider}/callback"}
    address = answer(begin(ada, accounts))
    assert "is connected" in come_back(ada.client, address.removeprefix(settings.PUBLIC_ORIGIN))

    path = f"/connections/{accounts.provider}/connect?also=calendar"
    assert "HX-Redirect" in ada.client.post(path, headers={"Origin": "https://hub.example.com"})
    refused = ada.client.post(path, headers={"Origin": "http://testserver"})
    assert (refused.status_code, "Open Skillhub there" in refused.text) == (422, True)


def test_connecting_nothing_is_refused(ada):
    reply = ada.client.post("/connections/google/connect", {"feature": "mail"})
    assert (reply.status_code, reply.text) == (422, "Tick at least one thing to connect.")


def test_a_reconnect_without_a_refresh_token_keeps_only_the_same_accounts(ada, google):
    connect(ada, google)
    google.reply_changes = {"refresh_token": None}
    connect(ada, google)
    let_expire()
    assert call(ada, google) == 200

    google.account = "other@example.org"
    connect(ada, google)
    assert google.revocations == ["ada@example.org"]
    let_expire()
    with pytest.raises(NeedsConnection, match=r"other@example\.org has ended"):
        call(ada, google)


def test_reconnecting_revives_a_dead_grant(ada, accounts):
    connect(ada, accounts)
    accounts.revoke_all()
    with pytest.raises(NeedsConnection):
        call(ada, accounts)
    assert "Needs reconnecting" in ada.client.get("/connections").text
    connect(ada, accounts)
    assert call(ada, accounts) == 200


def test_google_is_told_to_revoke_when_an_accounts_last_user_disconnects(ada, join, google):
    bo = join("bo")
    connect(ada, google)
    connect(bo, google)
    token = Grant.objects.get(user=bo).access_token
    assert "another user here" in disconnect(ada, google)
    assert (standing(ada, google), call(bo, google)) == ("Not connected", 200)
    assert "access is revoked at Google" in disconnect(bo, google)
    assert google.scopes_of(token) is None
    assert "Disconnected" not in disconnect(bo, google)


def test_the_tokens_go_whatever_the_provider_can_do_about_them(ada, google, microsoft):
    connect(ada, google)
    google.will_fail(503)
    assert "did not confirm" in disconnect(ada, google)
    connect(ada, google)
    google.revoke_all()
    assert "access is revoked" in disconnect(ada, google)
    connect(ada, microsoft)
    assert "https://myapps.microsoft.com/" in disconnect(ada, microsoft)
    assert not Grant.objects.exists()


def test_no_secret_reaches_a_page_the_session_the_log_or_the_database(join, accounts, caplog):
    root = join("root", is_admin=True)
    address = answer(begin(root, accounts))
    seen = [all_rows(), str(dict(root.client.session))]
    seen += [root.client.get(path, follow=True).text for path in (address, f"/connections/{accounts.provider}/setup")]
    seen = "\n".join([*seen, all_rows(), caplog.text])
    assert "ada@example.org is connected" in seen
    assert [secret for secret in accounts.secrets if secret in seen] == []


def test_an_accounts_name_stays_text(ada, google):
    google.account = "<img src=x>\u202e@example.org"
    connect(ada, google)
    page = ada.client.get("/connections").text
    assert "<img src=x>" not in page
    assert "U+202E" in page


def test_a_teams_host_block_does_not_stop_a_revocation(ada, google):
    connect(ada, google)
    blocks.block(create_team("Acme", actor=ada), "host", "127.0.0.1", actor=ada)
    assert "access is revoked at Google" in disconnect(ada, google)


@pytest.mark.parametrize("backend", ["google.GoogleOAuth2", "gitlab.GitLabOAuth2"])
def test_the_consent_page_is_the_providers_even_if_its_backend_would_build_another(ada, backend):
    provider = replace(GOOGLE, backend=backend, authorize_url="https://login.example/{tenant}/consent")
    client = OAuthClient(client_id="ours", tenant="acme")
    consent = ConsentRequest(user=ada, client=client, redirect_uri="https://hub.example/back")
    address, state = exchange.begin(provider, consent, {})
    page, _, query = address.partition("?")
    assert page == "https://login.example/acme/consent"
    assert {"client_id": "ours", "state": state}.items() <= dict(parse_qsl(query)).items()
