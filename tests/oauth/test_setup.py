import subprocess
import sys

import pytest

from skillhub.connectors.models import OAuthClient
from skillhub.connectors.oauth import redirects
from tests.oauth.calls import call, let_expire
from tests.support.oauth import grant

ID = "00001111-aaaa-2222-bbbb-3333cccc4444"
PAGE = "/connections/microsoft/setup"


@pytest.fixture
def root(join):
    return join("root", is_admin=True)


def stored():
    return OAuthClient.objects.values_list("client_id", "secret", "tenant").first()


def test_only_an_administrator_sets_up(ada):
    assert ada.client.get(PAGE).status_code == 403
    assert ada.client.post(PAGE, {"client_id": ID, "secret": "s"}).status_code == 403
    assert "Ask an administrator" in ada.client.get("/connections").text
    assert "has yet to set up" in ada.client.post("/connections/google/connect?also=calendar").text


def test_a_cards_button_takes_an_administrator_through_set_up_and_remembers_the_chat(root):
    page = root.client.post("/connections/microsoft/connect?also=mail", {"next": "/chats/7"})["HX-Redirect"]
    assert f'hx-post="{page}"' in root.client.get(page).text
    after = root.client.post(page, {"client_id": ID, "secret": "s"})["HX-Redirect"]
    assert 'name="next" value="/chats/7"' in root.client.get(after).text


def test_values_are_taken_as_people_paste_them(root):
    root.client.post(PAGE, {"client_id": f" {ID.upper()}\t", "secret": " aB~8.q_- \n", "tenant": " Contoso.com "})
    assert stored() == (ID, "aB~8.q_-", "contoso.com")


def test_an_empty_secret_keeps_the_stored_one_for_the_same_client_only(root):
    root.client.post(PAGE, {"client_id": ID, "secret": "first"})
    root.client.post(PAGE, {"client_id": ID, "tenant": "organizations"})
    assert stored() == (ID, "first", "organizations")
    assert "Enter the secret" in root.client.post(PAGE, {"client_id": ID.replace("a", "b")}).text
    root.client.post(PAGE, {"client_id": ID, "is_public": "on"})
    assert stored() == (ID, "", "common")


def test_a_new_secret_keeps_everyone_connected(root, google):
    grant(root, google, ["calendar.events"])
    OAuthClient.objects.update(secret="expired", refusal="Google does not accept it.")
    assert "Google does not accept it." in root.client.get("/connections/google/setup").text
    root.client.post("/connections/google/setup", {"client_id": google.client_id, "secret": google.client_secret})
    assert OAuthClient.objects.get().refusal == ""
    let_expire()
    assert call(root, google) == 200


MISTAKES = {
    "no id": ({"client_id": ""}, "required"),
    "the app's name as its id": ({"client_id": "Skillhub"}, "A client ID looks like"),
    "no secret": ({"secret": ""}, "Enter the secret"),
    "the secret's id": ({"secret": ID.replace("a", "f")}, "not the secret itself"),
    "a secret with its label": ({"secret": "Value PLANTED"}, "no spaces"),
    "a public client with a secret": ({"is_public": "on"}, "must not have a secret"),
    "an address as the tenant": ({"tenant": "https://login.microsoftonline.com/common"}, "no spaces or slashes"),
    "a tenant that climbs the path": ({"tenant": ".."}, "no spaces or slashes"),
}


@pytest.mark.parametrize(("typed", "message"), MISTAKES.values(), ids=list(MISTAKES))
def test_a_mistake_is_named_and_the_secret_is_not_sent_back(root, typed, message):
    page = root.client.post(PAGE, {"client_id": ID, "secret": "PLANTED"} | typed).text
    assert (message in page, "PLANTED" in page, stored()) == (True, False, None)


def test_google_has_no_public_clients(root):
    form = {"client_id": "1-a.apps.googleusercontent.com", "is_public": "on"}
    assert "Enter the secret" in root.client.post("/connections/google/setup", form).text


def test_the_page_shows_the_public_address_and_warns_if_it_cannot_work(root, settings):
    settings.PUBLIC_ORIGIN = "https://hub.example.com"
    page = root.client.get(PAGE).text
    assert ">https://hub.example.com/connections/microsoft/callback<" in page
    assert "will refuse" not in page
    settings.PUBLIC_ORIGIN = "http://192.168.1.5:8000"
    assert "will refuse" in root.client.get(PAGE).text


@pytest.mark.parametrize(
    ("origin", "google_says", "microsoft_says"),
    [
        ("https://hub.example.com", "", ""),
        ("http://localhost:8000", "", ""),
        ("http://127.0.0.1:8000", "", "http://localhost:8000"),
        ("http://[::1]:8000", "", "http://localhost:8000"),
        ("http://hub.example.com", "not HTTPS", "not HTTPS"),
        ("http://192.168.1.5:8000", "not a public domain", "not HTTPS"),
        ("https://192.168.1.5", "not a public domain", ""),
        ("https://nas.local", "not a public domain", ""),
        ("https://nas", "not a public domain", ""),
    ],
)
def test_redirect_rules(origin, google_says, microsoft_says):
    for rule, expected in ((redirects.google, google_says), (redirects.microsoft, microsoft_says)):
        warning = rule(f"{origin}/connections/x/callback")
        assert expected in warning if expected else warning == ""


def test_social_auth_is_not_imported_until_someone_connects():
    script = "import sys, django; django.setup(); import skillhub.urls, skillhub.connectors.grants; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "skillhub.connectors.oauth.views" in modules
    assert not {"social_core", "social_django"} & set(modules)
