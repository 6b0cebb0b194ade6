import pytest
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.test import Client

from skillhub.accounts import limits
from skillhub.accounts.models import Tries
from tests.signin.steps import NEW, events, later, sign_in, who
from tests.support.processes import PASSWORD


def test_signing_in_is_audited_and_leads_only_to_this_site(ada):
    assert "is wrong" in sign_in(ada.email, "guess").text
    assert sign_in(" ADA@Example.com ", next="/files")["Location"] == "/files"
    assert sign_in(ada.email, next="//elsewhere.example")["Location"] == "/"
    assert events(ada) == [("sign_in_failed", "password"), *[("signed_in", "password")] * 2]


def test_an_unknown_and_a_deactivated_account_get_the_answer_to_a_wrong_password(ada):
    ada.is_active = False
    ada.save()
    assert all("The email or password is wrong." in sign_in(each).text for each in (ada.email, "no@example.com"))


def test_the_count_outlasts_the_cache_and_ends_by_itself(ada):
    for number in range(10):
        sign_in(ada.email.upper() if number % 2 else ada.email, "guess")
    cache.clear()
    assert "Try again in 5 minutes" in sign_in(ada.email).text
    with later(minutes=61):
        sign_in("other@example.com", "guess")
        assert set(Tries.objects.values_list("count", flat=True)) == {1}
        assert sign_in(ada.email).status_code == 302


@pytest.mark.parametrize(
    ("sprayer", "other"),
    [("192.0.2.1", "192.0.2.2"), ("2001:db8::{}", "2001:db8:0:1::1"), ("::ffff:192.0.2.1", "::ffff:192.0.2.2")],
)
def test_one_client_cannot_try_many_accounts_even_by_signing_in_between(ada, sprayer, other):
    for number in range(50):
        assert sign_in(ada.email, address=sprayer.format(number)).status_code == 302
        assert "is wrong" in sign_in(f"u{number}@example.com", "guess", address=sprayer.format(number)).text
    assert "Too many" in sign_in(ada.email, address=sprayer.format(99)).text
    assert sign_in(ada.email, address=other).status_code == 302


def test_many_clients_cannot_try_one_account_nor_lock_its_owner_out(ada, join):
    own, others = Client(), Client()
    for client, user in ((own, ada), (others, join("eve"))):
        sign_in(user.email, client=client)
        client.post("/sign-out")
    for number in range(50):
        assert "is wrong" in sign_in(ada.email, "guess", address=f"192.0.2.{number}").text
    assert "Too many" in sign_in(ada.email, client=others, address="192.0.2.99").text
    assert sign_in(ada.email, client=own).status_code == 302
    own.post("/sign-out")
    assert ["Too many" in sign_in(ada.email, "guess", own).text for _ in range(11)] == [False] * 10 + [True]


def test_a_right_guess_is_refused_if_others_reached_the_limit_while_it_was_checked(db):
    limit = [limits.Limit("burst", 3, 5)]

    def slow_and_right():
        return [limits.guess(limit, lambda: False) for _ in range(3)]

    with pytest.raises(ValidationError, match="Too many"):
        limits.guess(limit, slow_and_right)


def test_changing_the_password_signs_other_browsers_out(ada):
    other = Client()
    sign_in(ada.email, client=other)
    refusals = {"not your current": {"current": "x"}, "differ": {"again": "x"}}
    refusals["too common"] = {"password": "password", "again": "password"}
    for words, change in refusals.items():
        assert words in ada.client.post("/account", {"current": PASSWORD} | NEW | change).text
    assert who(other) == ada.email
    assert ada.client.post("/account", {"current": PASSWORD} | NEW).status_code == 302
    assert (who(ada.client), who(other), events(ada)[-1][0]) == (ada.email, None, "password_changed")
    assert sign_in(ada.email, NEW["password"]).status_code == 302


def test_an_open_session_cannot_be_used_to_guess_the_password(ada):
    for _ in range(10):
        ada.client.post("/account", {"current": "guess"} | NEW)
    assert "Too many" in ada.client.post("/account", {"current": PASSWORD} | NEW).text


def test_a_name_cannot_imitate_an_address_or_turn_it_round(ada):
    assert "cannot hold an @" in ada.client.post("/account/name", {"name": "Boss (boss@example.com)"}).text
    ada.client.post("/account/name", {"name": " <b>Ada</b>\n\u202eL\u200cx "})
    ada.refresh_from_db()
    assert str(ada) == "<b>Ada</b> L\u200cx (ada@example.com)"
    assert "<b>Ada" not in ada.client.get("/account").text
