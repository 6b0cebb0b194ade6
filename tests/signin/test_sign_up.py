import time
from unittest import mock

import pytest
from django.test import Client

from skillhub.accounts import actions, resets
from skillhub.accounts.models import Instance, User
from skillhub.teams import invitations
from skillhub.teams.access import role_in
from skillhub.teams.actions import create_team
from tests.signin.steps import NEW, events, later, open_sign_up, who
from tests.support.processes import PASSWORD


def sign_up(path="/sign-up", email="bo@example.com", client=None):
    return (client or Client()).post(path, {"email": email, "name": "Bo", "password": PASSWORD})


def bo():
    return User.objects.filter(email="bo@example.com").first()


def invite(maker, **options):
    team = create_team("Acme", actor=maker)
    return team, f"/sign-up?invitation={invitations.create(team, actor=maker, **options)[1]}"


def test_sign_up_is_closed_until_an_administrator_opens_it(root):
    assert "Sign-up is closed" in sign_up().text
    assert "/sign-up" not in Client().get("/sign-in").text
    open_sign_up(root)
    assert "/sign-up" in Client().get("/sign-in").text
    sign_up(email="Bo@Example.com", client=(browser := Client()))
    assert (who(browser), str(bo()), bo().is_admin) == (bo().email, "Bo (bo@example.com, unconfirmed)", False)
    assert events(bo())[0] == ("signed_up", "password")
    assert "already a user" in sign_up().text


def test_an_invitation_admits_one_person_to_its_team_until_it_expires(root):
    team, path = invite(root, role="maintainer")
    with later(days=8):
        assert "expired" in sign_up(path).text
    assert sign_up(path)["Location"] == f"/teams/{team.pk}"
    assert role_in(team, bo()) == "maintainer"
    assert "been used" in sign_up(path, "cy@example.com").text


def test_anyones_invitation_does_not_open_a_closed_instance_or_get_round_the_domains(ada, root):
    _, path = invite(ada, email="bo@example.com")
    assert "for people with an account" in sign_up(path).text
    open_sign_up(root, "example.com")
    assert "no way to verify" in sign_up(path).text
    assert not bo()


@pytest.mark.parametrize("is_admin", [True, False])
def test_an_invitation_for_one_address_fixes_it_and_only_an_administrators_vouches_for_it(join, root, is_admin):
    open_sign_up(root)
    team, path = invite(join("maker", is_admin=is_admin), email="bo@example.com")
    sign_up(path, "boss@example.com")
    assert (role_in(team, bo()), bo().address_confirmed) == ("member", is_admin)


def test_with_mail_no_account_exists_before_its_address_is_proved(root, mail):
    team, path = invite(root)
    assert "on its way" in sign_up(path).text
    link = mail.link_for("bo@example.com")
    with mock.patch("time.time", return_value=time.time() + 3700):
        assert "has expired" in Client().get(link).text
    assert "has expired" in Client().get(link[:-1]).text
    assert not bo()
    sign_up(link, "boss@example.com")
    assert (bo().address_confirmed, role_in(team, bo())) == (True, "member")


def test_with_mail_signing_up_does_not_show_who_has_an_account(ada, root, mail):
    open_sign_up(root)
    assert "on its way" in sign_up(email=ada.email).text
    assert "/reset-password" in mail.link_for(ada.email)


def test_the_rules_are_checked_again_when_the_mailed_link_is_used(root, mail):
    open_sign_up(root, "example.com")
    for outside in ("bo@example.com.example.org", "bo@notexample.com", '"bo@example.com"@example.org'):
        assert "only to addresses at example.com" in sign_up(email=outside).text
    sign_up()
    open_sign_up(root, "example.org")
    assert "only to addresses at example.org" in sign_up(mail.link_for("bo@example.com")).text
    assert not bo()


def test_domains_are_read_as_people_type_them(root):
    open_sign_up(root, " @Example.com,example.org;\r\nexample.com. ")
    assert Instance.objects.get().sign_up_domains == "example.com example.org"
    assert "is not a domain" in root.client.post("/admin/sign-in", {"domains": "*.example.com"}).text


@pytest.mark.parametrize("same_browser", [True, False])
def test_the_owner_of_an_address_puts_out_whoever_signed_up_with_it_first(root, same_browser):
    open_sign_up(root)
    sign_up(client=(first := Client()))
    actions.create_token(bo())
    (first if same_browser else Client()).post(resets.link_for(bo(), actor=root), NEW)
    assert (bool(who(first)), bo().tokens.exists(), bo().address_confirmed) == (same_browser, same_browser, True)


def test_one_client_cannot_make_accounts_without_end(root):
    open_sign_up(root)
    assert [sign_up(email=f"u{number}@example.com").status_code for number in range(61)] == [302] * 60 + [200]
