"""Google and Microsoft, as stand-ins, which can also be made to send a bad ID token or configuration."""

import time
from contextlib import closing

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from django.test import Client

from skillhub.accounts.models import User
from skillhub.connectors.models import Grant, OAuthClient
from skillhub.signin.models import Identity, Provider
from skillhub.signin.oidc.claims import person_in
from tests.signin.steps import ORIGIN, begin, open_sign_up, save_provider, who
from tests.support.marks import all_rows
from tests.support.oauth import answer
from tests.support.openid import GoogleSignIn, MicrosoftSignIn

OTHER_TENANT = "11111111-2222-3333-4444-555555555555"
FROM_OTHER_TENANT = {"tid": OTHER_TENANT, "iss": f"https://login.microsoftonline.com/{OTHER_TENANT}/v2.0"}


@pytest.fixture(scope="module")
def stand_ins():
    with closing(GoogleSignIn()) as google, closing(MicrosoftSignIn()) as microsoft:
        yield {"google": google, "microsoft": microsoft}


@pytest.fixture
def brands(stand_ins, settings, root):
    settings.SERVICE_URLS = stand_ins["google"].service_urls | stand_ins["microsoft"].service_urls
    open_sign_up(root)
    for name, each in stand_ins.items():
        each.reset()
        each.redirect_uris.add(f"{ORIGIN}/sign-in/{name}/callback")
        assert save_provider(root, name, client_id=each.client_id, secret=each.client_secret) == ""
    return stand_ins


@pytest.fixture(params=["google", "microsoft"])
def brand(request, brands):
    return brands[request.param]


def visit(brand, **claims):
    brand.claim_changes, client = claims, Client()
    return client.get(answer(begin(client, brand.provider)))


def test_signing_in_connects_nothing_and_stores_no_token(brand):
    assert who(visit(brand).client) == "ada@example.org"
    assert (brand.asked[0]["scope"], brand.asked[0].get("access_type")) == ("openid profile email", None)
    assert not Grant.objects.exists()
    assert not OAuthClient.objects.exists()
    stored = all_rows()
    assert "ada@example.org" in stored
    assert [secret for secret in brand.secrets if secret in stored] == []


@pytest.mark.parametrize(
    "claims",
    [{"nonce": "other"}, {"nonce": None}, {"aud": "other"}, {"iss": "https://elsewhere.example"}, {"exp": 1}],
    ids=str,
)
def test_an_id_token_that_is_not_for_this_visit_is_refused(brand, claims):
    reply = visit(brand, **claims)
    assert ("could not be verified" in reply.text, who(reply.client)) == (True, None)


def test_a_clock_that_is_a_minute_ahead_does_no_harm(brand):
    assert who(visit(brand, nbf=(ahead := int(time.time()) + 60), iat=ahead).client)


@pytest.mark.parametrize("id_token", [None, "nonsense", 7, jwt.encode({"sub": "1"}, None, "none")])
def test_a_missing_or_unsigned_id_token_is_refused(brand, id_token):
    brand.reply_changes = {"id_token": id_token}
    assert "could not be verified" in visit(brand).text


def test_a_failing_provider_is_explained_without_its_own_words(brand):
    brand.will_fail(503)
    assert "HTTP 503" in visit(brand).text
    Provider.objects.update(secret="PLANTED-wrong")  # The stand-in repeats it.
    text = visit(brand).text
    assert ("does not accept" in text, "PLANTED" in text) == (True, False)


def test_only_a_published_key_signs_and_a_new_one_is_picked_up(brands):
    google = brands["google"]
    assert who(visit(google).client)
    google.key = rsa.generate_private_key(65537, 2048)
    assert "invalid_signature" in visit(google).text
    google.rotate_key()
    assert who(visit(google, iss="accounts.google.com").client)


def test_another_tenant_is_another_person_and_one_tenant_admits_no_other(brands, root):
    microsoft = brands["microsoft"]
    visit(microsoft)
    assert "already a user" in visit(microsoft, **FROM_OTHER_TENANT).text
    assert "could not be verified" in visit(microsoft, tid=OTHER_TENANT).text
    save_provider(root, "microsoft", client_id=microsoft.client_id.upper(), tenant=microsoft.tenant_id)
    assert "could not be verified" in visit(microsoft, **FROM_OTHER_TENANT).text
    assert who(visit(microsoft, sub="as for a new client").client) == "ada@example.org"
    assert not User.objects.get(email="ada@example.org").address_confirmed


def test_one_tenants_key_does_not_sign_for_another(brands):
    microsoft = brands["microsoft"]
    microsoft.key_issuer, microsoft._key_id = OTHER_TENANT, "a key of theirs"
    assert "invalid_signature" in visit(microsoft).text
    microsoft._key_id = "the usual kind"


@pytest.mark.parametrize(
    ("name", "claims", "is_verified"),
    [
        ("oidc", {"email_verified": True}, True),
        ("oidc", {"email_verified": "true"}, True),
        ("oidc", {"email_verified": "false"}, False),
        ("oidc", {"xms_edov": True}, False),
        ("oidc", {"email_verified": True, "email": "\u212aim@example.com"}, False),
        ("oidc", {"email_verified": True, "email": None, "preferred_username": "kim@example.com"}, False),
        ("google", {"email_verified": True}, False),
        ("google", {"email_verified": True, "hd": "example.com"}, True),
        ("google", {"email_verified": True, "email": "kim@gmail.com"}, True),
        ("google", {"email_verified": False, "hd": "example.com"}, False),
        ("microsoft", {"email_verified": True}, False),
        ("microsoft", {"xms_edov": True}, True),
        ("microsoft", {"xms_edov": "0"}, False),
    ],
)
def test_which_addresses_count_as_verified(name, claims, is_verified):
    assert person_in(name, {"sub": "1", "oid": "2", "email": "kim@example.com"} | claims).is_verified is is_verified


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"issuer": "https://elsewhere.example"}, "calls itself"),
        ({"jwks_uri": None}, "no usable jwks_uri"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "not an https address"),
        ({"token_endpoint": "http://elsewhere.example/token"}, "not an https address"),
        ({"code_challenge_methods_supported": ["plain"]}, "PKCE with S256"),
        ({"id_token_signing_alg_values_supported": ["HS256", "none"]}, "RSA or ECDSA"),
    ],
)
def test_the_discovery_check_names_what_is_wrong_and_keeps_what_was_typed(brands, root, change, complaint):
    google = brands["google"]
    google.configuration |= {"issuer": google.origin} | change
    page = save_provider(root, "oidc", title="Typed", issuer=google.origin, client_id="a", secret="b")
    assert (complaint in page, "Typed" in page, Provider.objects.filter(name="oidc").exists()) == (True, True, False)


def test_an_issuer_with_no_configuration_or_in_place_of_one_in_use_is_refused(brands, root):
    google, fields = brands["google"], {"title": "Staff", "client_id": "a", "secret": "b"}
    assert "HTTP 404" in save_provider(root, "oidc", issuer=f"{google.origin}/wrong", **fields)
    assert "not an https address" in save_provider(root, "oidc", issuer="no scheme", **fields)
    Identity.objects.create(user=root, provider=Provider.objects.create(name="oidc", configuration={"issuer": "x"}))
    google.configuration["issuer"] = google.origin
    assert "beside it" in save_provider(root, "oidc", issuer=google.origin, **fields)
    assert Provider.objects.get(name="oidc").issuer == "x"


@pytest.mark.parametrize("algorithm", ["ES256", "PS256", "RS512"])
def test_a_published_key_need_not_name_its_algorithm(brands, request, algorithm):
    request.addfinalizer(brands["google"].rotate_key)
    brands["google"].rotate_key(algorithm, names_it=False)
    assert who(visit(brands["google"]).client) == "ada@example.org"
