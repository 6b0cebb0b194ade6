from datetime import timedelta
from unittest import mock

from django.contrib import auth
from django.test import Client
from django.utils import timezone

from skillhub.audit.models import Event
from tests.support.processes import PASSWORD

ORIGIN = "https://hub.example"
NEW = {"password": "a brand new phrase", "again": "a brand new phrase"}


def who(client):
    return getattr(auth.get_user(client), "email", None)


def sign_in(email, password=PASSWORD, client=None, address="127.0.0.1", **more):
    return (client or Client()).post("/sign-in", {"username": email, "password": password, **more}, REMOTE_ADDR=address)


def events(user):
    return list(Event.objects.filter(user=user).order_by("pk").values_list("action", "what"))


def later(**time):
    return mock.patch.object(timezone, "now", return_value=timezone.now() + timedelta(**time))


def open_sign_up(root, domains=""):
    assert root.client.post("/admin/sign-in", {"is_open": "on", "domains": domains}).status_code == 302


def save_provider(root, name, **fields):
    """The form's complaints, or "" if it was saved."""
    reply = root.client.post(f"/admin/sign-in/{name}", {"is_on": "on"} | fields)
    return "" if "HX-Redirect" in reply.headers else reply.text


def begin(client, name, **fields):
    client.get("/sign-in", follow=True)
    return client.post(f"/sign-in/{name}", fields)["HX-Redirect"]
