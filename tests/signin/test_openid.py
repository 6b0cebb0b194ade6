"""Against a real OpenID provider."""

from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest
from django.test import Client

from skillhub.accounts import resets
from skillhub.accounts.models import User
from skillhub.signin.models import Identity, Provider
from skillhub.teams import invitations
from skillhub.teams.access import role_in
from skillhub.teams.actions import create_team
from tests.signin.steps import NEW, ORIGIN, begin, events, later, open_sign_up, save_provider, who
from tests.support.openid import OpenIdServer

BO = {"sub": "1", "email": "Bo@example.com", "name": "Bo Li", "verified": "on"}


@pytest.fixture(scope="module")
def server():
    with closing(OpenIdServer(*(f"{ORIGIN}/sign-in/{name}/callback" for name in ("oidc", "oidc-2")))) as server:
        yield server


@pytest.fixture
def save(server, root):
    usual = {"title": "Staff", "issuer": server.issuer, "client_id": "skillhub", "secret": server.secret}
    return lambda name="oidc", **changes: save_provider(root, name, **usual | changes)


@pytest.fixture
def visit(server, save):
    def visit(client=None, name="oidc", fields={}, **person):  # noqa: B006
        client = client or Client()
        return client.get(server.answer(begin(client, name, **fields), **BO | person))

    assert save() == ""
    return visit


def test_the_request_has_pkce_state_a_nonce_and_the_public_address(visit, root):
    query = parse_qs(urlsplit(begin(Client(), "oidc")).query)
    assert {"state", "nonce", "code_challenge"} <= query.keys()
    assert (query["code_challenge_method"], query["scope"]) == (["S256"], ["openid profile email"])
    assert query["redirect_uri"] == [f"{ORIGIN}/sign-in/oidc/callback"]
    assert f">{query['redirect_uri'][0]}<" in root.client.get("/admin/sign-in/oidc").text
    assert "Open Skillhub there" in Client().post("/sign-in/oidc", headers={"Origin": "http://testserver"}).text


def test_a_stranger_gets_an_account_only_when_sign_up_is_open_and_is_then_known_by_id(visit, root):
    assert "No account here is linked" in visit().text
    open_sign_up(root)
    assert who(visit().client) == "bo@example.com"
    root.client.post("/admin/sign-in", {"domains": ""})
    again = visit(email="married@example.com", fields={"next": "/files"})
    assert (who(again.client), again["Location"]) == ("bo@example.com", "/files")
    bo = User.objects.get(identities__isnull=False)
    assert (str(bo), bo.has_usable_password()) == ("Bo Li (bo@example.com)", False)
    assert events(bo) == [("signed_up", "Staff"), ("signed_in", "Staff"), ("signed_in", "Staff")]
    User.objects.filter(pk=bo.pk).update(is_active=False)
    assert "deactivated" in visit().text


@pytest.mark.parametrize("verified", ["on", ""])
def test_an_address_never_opens_an_existing_account(visit, ada, root, verified):
    open_sign_up(root)
    reply = visit(email=ada.email.upper(), verified=verified)
    assert "link this one on the Account page" in reply.text
    assert (who(reply.client), Identity.objects.count()) == (None, 0)


def test_a_user_links_an_identity_that_nobody_else_can_then_take(visit, ada, join):
    assert visit(ada.client)["Location"] == "/account"
    assert "can now sign in as you" in ada.notifications.get().text
    assert "linked to another user" in visit(join("eve").client).text
    assert who(visit().client) == ada.email
    ada.client.post(f"/account/identities/{ada.identities.get().pk}/unlink")
    assert who(visit().client) is None
    assert [action for action, _ in events(ada)] == ["linked", "signed_in", "unlinked"]


def test_the_last_way_in_cannot_be_unlinked(visit, save, root):
    open_sign_up(root)
    save("oidc-2", client_id="elliptic")
    browser = visit().client
    visit(browser, "oidc-2")
    save("oidc-2", client_id="elliptic", is_on="")
    unlink = f"/account/identities/{Identity.objects.get(provider='oidc').pk}/unlink"
    assert "only way to sign in" in browser.post(unlink, follow=True).text
    assert browser.post("/account", NEW).status_code == 302
    browser.post(unlink)
    assert Identity.objects.get().provider_id == "oidc-2"
    assert Client().post("/sign-in/oidc-2").status_code == 404


def test_an_answer_counts_once_for_the_browser_the_user_and_the_provider_that_asked(visit, save, server, ada, join):
    save("oidc-2")
    back, eve, stranger = server.answer(begin(ada.client, "oidc"), **BO), join("eve"), Client()
    begin(stranger, "oidc")
    (csrf,) = (name for name in ada.client.cookies if "csrf" in name)
    eve.client.cookies[csrf] = ada.client.cookies[csrf].value
    refused = [each.get(back) for each in (Client(), stranger, eve.client)]
    refused.append(ada.client.get(back.replace("/oidc/", "/oidc-2/")))
    with later(minutes=31):
        refused.append(ada.client.get(back))
    assert not Identity.objects.exists()
    assert ada.client.get(back).status_code == 302
    refused += [ada.client.get(back), Client().get(server.answer(begin(stranger, "oidc"), **BO))]
    assert all("asked for in another browser" in each.text for each in refused)


def test_a_code_from_another_visit_is_useless(visit, server, ada):
    stolen, own = (server.answer(begin(each, "oidc"), **BO) for each in (Client(), ada.client))
    codes = [parse_qs(urlsplit(each).query)["code"][0] for each in (own, stolen)]
    assert "invalid_grant" in ada.client.get(own.replace(*codes)).text


def test_cancelling_and_a_wrong_secret_are_explained(visit, save):
    reply = visit(cancel="1", fields={"next": "/files"})
    assert ("was cancelled" in reply.text, reply.context["back"]) == (True, "/sign-in?next=%2Ffiles")
    save(secret="wrong")
    assert "does not accept Skillhub" in visit().text


def test_only_a_verified_address_takes_an_invitation_that_is_bound_to_it(visit, root):
    team = create_team("Acme", actor=root)
    fields = {"invitation": invitations.create(team, actor=root, email="bo@example.com")[1]}
    assert "needs a verified address" in visit(fields=fields, verified="").text
    assert "for another address" in visit(fields=fields, email="eve@example.com").text
    assert User.objects.count() == 1
    assert visit(fields=fields)["Location"] == f"/teams/{team.pk}"
    assert role_in(team, User.objects.get(email="bo@example.com")) == "member"


def test_only_a_verified_address_counts_for_the_allowed_domains(visit, root):
    open_sign_up(root, "example.com")
    assert "needs a verified address" in visit(verified="").text
    assert "only to addresses at" in visit(email="bo@example.org").text
    assert "no usable email address" in visit(email="").text
    assert who(visit().client) == "bo@example.com"


def test_whoever_signed_up_first_with_anothers_address_neither_meets_them_nor_stays(visit, root):
    open_sign_up(root)
    squatter = visit(sub="eve", verified="").client
    assert who(visit().client) is None
    bo = User.objects.get(address_confirmed=False)
    Client().post(resets.link_for(bo, actor=root), NEW)
    assert (who(squatter), who(visit(sub="eve", verified="").client)) == (None, None)


def test_a_provider_that_vouches_for_the_address_confirms_it(visit, ada):
    User.objects.filter(pk=ada.pk).update(address_confirmed=False)
    visit(ada.client)
    assert "unconfirmed" in ada.client.get("/account").text
    visit(ada.client, sub="2", email=ada.email)
    assert "unconfirmed" not in ada.client.get("/account").text


@pytest.mark.parametrize("ending", ["/", "/.well-known/openid-configuration"])
def test_the_issuer_is_read_as_people_paste_it(save, server, ending):
    assert save(issuer=f" {server.issuer}{ending} ") == ""
    assert Provider.objects.get().issuer == server.issuer


def test_the_secret_is_kept_but_never_shown_or_sent_to_another_issuer(visit, save, server, service, root, ada):
    assert save(secret="", title="Our staff") == ""
    assert visit(ada.client).status_code == 302
    assert "Enter the secret" in save(secret="", issuer=service.origin)
    assert "PLANTED" not in save(title="") + root.client.get("/admin/sign-in/oidc").text


def test_a_provider_in_use_is_not_removed_and_an_administrator_cannot_lock_themselves_out(visit, save, root):
    visit(root.client)
    assert "Switch it off instead" in root.client.post("/admin/sign-in/oidc/remove", follow=True).text
    root.set_unusable_password()
    root.save()
    root.client.force_login(root)
    assert "your own only way" in save(is_on="")
    save("oidc-2")
    root.client.post("/admin/sign-in/oidc-2/remove")
    assert Provider.objects.get().is_on
