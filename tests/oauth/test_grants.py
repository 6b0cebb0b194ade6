from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from skillhub.connectors import grants
from skillhub.connectors.models import Grant, OAuthClient
from skillhub.connectors.needs import NeedsConnection
from skillhub.core.guarded import RequestFailed
from tests.oauth.calls import CALENDAR, call, let_expire, standing
from tests.support.marks import all_rows
from tests.support.oauth import grant, register


@pytest.fixture
def granted(ada, accounts):
    return grant(ada, accounts, CALENDAR[accounts.provider])


def test_each_step_to_a_working_connection_is_named_in_one_query(ada, join, microsoft, django_assert_num_queries):
    def need(user, *scopes):
        with django_assert_num_queries(1):
            found = grants.need(user, "microsoft", scopes)
        return found and (found.state, found.button, found.path)

    path = "/connections/microsoft/connect?also=mail"
    assert need(ada, "Mail.Send") == ("Not set up", "", "")
    assert need(join("root", is_admin=True), "Mail.Send") == ("Not set up", "Set up Microsoft", path)
    grant(join("bo"), microsoft, ["Mail.Send"])
    assert need(ada, "Mail.Send") == ("Not connected", "Connect Microsoft", path)
    assert grants.account_of(ada, "microsoft") == ""
    grant(ada, microsoft, ["Mail.ReadWrite"])
    assert need(ada, "Mail.Read") is None
    assert need(ada, "Mail.Read", "Mail.Send") == ("Not granted", "Allow mail access", path)
    assert grants.account_of(ada, "microsoft") == "ada@example.org"
    Grant.objects.update(has_ended=True)
    assert need(ada, "Mail.Read") == ("Reconnect", "Reconnect Microsoft", path)


def test_a_narrower_scope_does_not_stand_for_a_wider_one(ada, microsoft, service):
    grant(ada, microsoft, ["Calendars.Read"])
    with pytest.raises(NeedsConnection, match="without the access to your calendar"):
        call(ada, microsoft)
    assert service.received == []


def test_a_live_token_is_used_as_it_is_and_the_use_is_noted(ada, accounts, granted):
    assert call(ada, accounts) == 200
    assert accounts.token_requests == []
    assert timezone.now() - Grant.objects.get().last_used_at < timedelta(seconds=10)


def test_a_reply_without_a_refresh_token_leaves_the_stored_one(ada, google):
    first = grant(ada, google, ["calendar.events"]).refresh_token
    for _ in range(2):
        let_expire()
        assert call(ada, google) == 200
    assert [form["refresh_token"] for form in google.refreshes] == [first, first]


def test_a_rotated_refresh_token_replaces_the_stored_one(ada, microsoft):
    grant(ada, microsoft, ["Calendars.ReadWrite"])
    microsoft.punishes_reuse = True
    for _ in range(3):
        let_expire()
        assert call(ada, microsoft) == 200
    assert len({form["refresh_token"] for form in microsoft.refreshes}) == 3


def test_a_401_is_answered_by_one_refresh_and_one_more_try(ada, accounts, granted, service):
    accounts.expire_access_tokens()
    assert call(ada, accounts, "POST", json={"a": 1}) == 200
    assert service.bodies == [{"a": 1}, {"a": 1}]

    service.replies["/me"] = {"status": 401}
    assert call(ada, accounts) == 401
    assert (len(service.received), len(accounts.refreshes), standing(ada, accounts)) == (4, 2, "Ready")


@pytest.mark.parametrize("status", [403, 429, 503])
def test_no_other_reply_is_tried_again(ada, accounts, granted, service, status):
    service.replies["/me"] = {"status": status}
    assert call(ada, accounts, "POST", json={}) == status
    assert (len(service.received), accounts.refreshes) == (1, [])


def test_a_dead_grant_asks_to_reconnect_and_is_never_tried_again(ada, accounts, granted):
    accounts.revoke_all()
    for _ in range(2):
        with pytest.raises(NeedsConnection, match="Reconnect"):
            call(ada, accounts)
    assert (standing(ada, accounts), len(accounts.refreshes)) == ("Reconnect", 1)


@pytest.mark.parametrize("error", ["interaction_required", "consent_required"])
def test_a_demand_to_see_the_user_asks_to_reconnect(ada, microsoft, error):
    grant(ada, microsoft, ["Calendars.ReadWrite"])
    let_expire()
    microsoft.will_fail(400, error)
    with pytest.raises(NeedsConnection, match="Reconnect"):
        call(ada, microsoft)


FAILURES = {
    "a gateway's page": (503, None, "not available just now"),
    "a server error that names the grant": (500, "invalid_grant", "not available just now"),
    "throttling": (429, None, "not available just now"),
    "a pause": (400, "temporarily_unavailable", "not available just now"),
    "an expired secret": (401, "invalid_client", "An administrator can correct this"),
    "an unknown refusal": (400, "invalid_request", r"refused the request \(invalid_request\)"),
    "a captive portal": (200, None, "without a usable token"),
}


@pytest.mark.parametrize(("status", "error", "message"), FAILURES.values(), ids=list(FAILURES))
def test_a_failed_refresh_leaves_the_grant_in_place(ada, accounts, granted, status, error, message):
    accounts.expire_access_tokens()
    accounts.will_fail(status, error)
    with pytest.raises(RequestFailed, match=message) as failure:
        call(ada, accounts, "POST", json={})
    assert not failure.value.maybe_sent
    assert bool(OAuthClient.objects.get().refusal) == (error == "invalid_client")
    assert Grant.objects.get().refreshing_until is None
    assert call(ada, accounts) == 200
    assert OAuthClient.objects.get().refusal == ""


def test_a_silent_provider_costs_no_more_than_the_calls_time(ada, accounts, granted, monkeypatch):
    let_expire()
    held = accounts.hold()
    monkeypatch.setattr(grants, "time", SimpleNamespace(monotonic=lambda: 0))  # No time goes before the request.
    with pytest.raises(RequestFailed, match=r"timed out after 0\.\d+ seconds") as failure:
        call(ada, accounts, "POST", seconds=0.3)
    assert not failure.value.maybe_sent
    assert Grant.objects.get().refreshing_until is None
    held.set()
    assert call(ada, accounts) == 200


def test_a_call_waits_for_another_refresher_only_while_it_has_time(ada, accounts, granted):
    let_expire()
    Grant.objects.update(refreshing_until=timezone.now() + timedelta(minutes=1))
    with pytest.raises(RequestFailed, match="time ran out"):
        call(ada, accounts, seconds=0.3)
    assert accounts.refreshes == []


def test_a_token_that_is_born_expired_is_not_refreshed_for_ever(ada, accounts, granted):
    let_expire()
    accounts.reply_changes = {"expires_in": 0}
    assert (call(ada, accounts), len(accounts.refreshes)) == (200, 1)


def test_a_scope_that_a_refresh_no_longer_names_is_asked_for_again(ada, accounts, granted):
    let_expire()
    accounts.reply_changes = {"scope": "openid"}
    with pytest.raises(NeedsConnection, match="without the access"):
        call(ada, accounts)


def test_another_client_id_asks_to_reconnect_until_the_old_one_is_back(ada, accounts, granted):
    OAuthClient.objects.update(client_id="mistyped")
    assert standing(ada, accounts) == "Reconnect"
    register(accounts)
    assert call(ada, accounts) == 200


def test_a_token_goes_only_to_its_providers_api(ada, accounts, granted, settings, elsewhere):
    settings.SERVICE_URLS["https://api.example.com"] = elsewhere.origin
    for url in (f"{elsewhere.origin}/me", "https://api.example.com/me"):
        with pytest.raises(RequestFailed, match="not part of"):
            grants.request(ada, accounts.provider, [], "GET", url)
    assert elsewhere.received == []


def test_no_secret_is_stored_or_reported_in_plain_text(ada, accounts, granted):
    let_expire()
    call(ada, accounts)
    let_expire()
    OAuthClient.objects.update(secret="PLANTED-but-wrong")
    with pytest.raises(RequestFailed) as failure:
        call(ada, accounts)
    dump = all_rows()
    assert "ada@example.org" in dump
    assert "PLANTED" not in dump + str(failure.value)
