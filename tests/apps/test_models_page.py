from contextlib import closing

import pytest
from django.core.exceptions import ImproperlyConfigured

from skillhub.connectors import actions
from skillhub.connectors.models import ChatModel
from tests.support.anthropic_model import AnthropicModel
from tests.support.protocols import KEY


@pytest.fixture
def admin(join):
    return join("root", is_admin=True).client


@pytest.mark.parametrize(
    ("typed", "chosen", "url", "api"),
    [
        ("API.Anthropic.com", "", "https://api.anthropic.com", "anthropic"),
        ("https://api.anthropic.com/v1/messages ", "", "https://api.anthropic.com/v1", "anthropic"),
        ("https://api.anthropic.com/v1", "chat", "https://api.anthropic.com/v1", "chat"),
        ("https://api.anthropic.com/v1/chat/completions", "", "https://api.anthropic.com/v1", "chat"),
        ("https://gateway.example/anthropic/", "", "https://gateway.example/anthropic", "anthropic"),
        ("https://api.openai.com/v1/responses/", "", "https://api.openai.com/v1", "responses"),
        ("https://api.anthropic.com.example/v1", "", "https://api.anthropic.com.example/v1", "chat"),
        ("http://messages", "", "http://messages", "chat"),
    ],
)
def test_the_protocol_is_the_one_chosen_or_the_one_that_the_address_gives_away(admin, typed, chosen, url, api):
    admin.post("/models/server", {"url": typed, "api": chosen, "name": "m", "unchecked": "1"})  # Asks no server.
    assert list(ChatModel.objects.values_list("url", "api")) == [(url, api)]


@pytest.mark.parametrize("fields", [{"url": "ftp://a"}, {"url": ""}, {"url": "a.example", "api": "smoke"}])
def test_a_bad_address_or_protocol_adds_nothing(admin, fields):
    page = admin.post("/models/server", {"name": "m", "unchecked": "1", **fields})
    assert ('data-level="error"' in page.text, ChatModel.objects.count()) == (True, 0)


def test_an_anthropic_servers_models_are_offered_past_the_first_page(admin):
    with closing(AnthropicModel()) as model:
        page = admin.post("/models/server", {"url": model.origin, "api": "anthropic", "key": KEY})
    assert (page.text.count(">Use<"), KEY in page.text) == (25, False)


@pytest.mark.parametrize(
    ("sent", "saved", "shown"), [("True", True, "Yes"), ("False", False, "No"), ("", None, "Find out")]
)
def test_sees_images_is_saved_and_shown(admin, sent, saved, shown):
    model = ChatModel.objects.create(url="https://a.example/v1", name="m", key=KEY, sees_images=not saved)
    admin.post(f"/models/{model.pk}", {"url": model.url, "api": "responses", "name": "m", "sees_images": sent})
    model.refresh_from_db()
    assert (model.sees_images, model.api, model.key) == (saved, "responses", KEY)
    assert f"selected>{shown}<" in admin.get(f"/models/{model.pk}").text


def test_the_environment_sets_its_models_protocol(settings, admin):
    settings.MODEL_URL = "https://api.anthropic.com"
    for settings.MODEL_API, api in [("", "anthropic"), ("Responses", "responses")]:
        actions.sync_environment_model()
        model = ChatModel.objects.get()
        admin.post(f"/models/{model.pk}", {"api": "chat", "window": 9000})
        assert ChatModel.objects.values_list("api", "window").get() == (api, 9000)
    settings.MODEL_API = "claude"
    with pytest.raises(ImproperlyConfigured, match="chat, responses, anthropic"):
        actions.sync_environment_model()
