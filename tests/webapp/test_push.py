"""From `notify` to a strict push service, with the worker's part done in this process."""

import time
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import jwt
import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from skillhub.accounts.models import Notification, User
from skillhub.accounts.notifications import notify
from skillhub.people import actions as people
from skillhub.webapp import devices, protocol, pushing
from skillhub.webapp.models import Device, Push
from tests.support.processes import PASSWORD
from tests.support.push import PushService


@pytest.fixture(scope="module")
def running():
    with closing(PushService()) as service:
        yield service


@pytest.fixture
def subscribe(running, settings):
    settings.INTERNAL_HOSTS = [running.host]

    def subscribe(client):
        subscription = running.subscribe(protocol.server_key())
        assert client.post("/notifications/devices/new", subscription.fields).status_code == 204
        return subscription

    yield subscribe
    assert running.objections == []


def work(*, waited=False):
    if waited:
        Push.objects.update(due_at=timezone.now())
    for push_id in [*Push.objects.values_list("pk", flat=True)] * 2:  # The sweep may send a task again.
        pushing.send(push_id)


def another_browser(user):
    (client := Client()).force_login(user)
    return client


@pytest.mark.parametrize("text", ["Call Bo", "𠮷" * 600, "\x01" * 500])
def test_a_notification_reaches_each_of_its_users_browsers_once(ada, join, subscribe, text):
    laptop, phone, other = subscribe(ada.client), subscribe(another_browser(ada)), subscribe(join("bo").client)
    notify([ada.pk], text, "/teams")
    work()
    assert (laptop.texts, phone.texts, other.texts) == ([text[:500]], [text[:500]], [])
    assert ada.client.get(laptop.messages[0]["path"]).url == "/teams"
    assert not Push.objects.exists()


@pytest.mark.parametrize("status", [404, 410])
def test_a_subscription_that_is_gone_is_dropped(ada, subscribe, status):
    subscribe(ada.client).statuses.append(status)
    notify([ada.pk], "Call Bo", "/")
    work()
    assert not Device.objects.exists()


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_service_is_tried_again_when_it_says(ada, subscribe, status):
    (browser := subscribe(ada.client)).statuses.append(status)
    notify([ada.pk], "Call Bo", "/")
    work()
    assert (browser.tries, browser.texts) == (1, [])
    assert Push.objects.get().due_at > timezone.now() + timedelta(seconds=60)
    work(waited=True)
    assert (browser.texts, Device.objects.get().problem) == (["Call Bo"], "")


@pytest.mark.parametrize("change", [{"read": True}, {"created_at": timezone.now() - timedelta(days=2)}])
def test_one_that_was_read_or_is_too_old_is_not_tried_again(ada, subscribe, change):
    (browser := subscribe(ada.client)).statuses.append(503)
    notify([ada.pk], "Call Bo", "/")
    work()
    Notification.objects.update(**change)
    work(waited=True)
    assert (browser.tries, Push.objects.count()) == (1, 0)


def test_a_refusal_is_shown_and_not_repeated(ada, subscribe):
    subscribe(ada.client).statuses.append(403)
    notify([ada.pk], "Call Bo", "/")
    work()
    assert not Push.objects.exists()
    assert "The last push failed: HTTP 403" in ada.client.get("/notifications/devices").text


def test_a_push_goes_through_the_guard(ada, subscribe, settings):
    browser, settings.INTERNAL_HOSTS = subscribe(ada.client), []
    notify([ada.pk], "Call Bo", "/")
    work()
    assert (browser.tries, Push.objects.count()) == (0, 0)
    assert "not a public address" in Device.objects.get().problem


@pytest.mark.parametrize(
    "wrong",
    [
        {"endpoint": "http://push.example/a"},
        {"endpoint": "https://push.example/\0"},
        {"public_key": "B" + "A" * 86},
        {"secret": "c2hvcnQ"},
        {"secret": "密"},
    ],
)
def test_an_unusable_subscription_is_refused_and_the_old_one_stays(ada, subscribe, wrong):
    fields, before = subscribe(ada.client).fields, Device.objects.get()
    assert ada.client.post("/notifications/devices/new", fields | wrong).status_code == 422
    assert Device.objects.get() == before


def test_a_browser_has_one_subscription_and_its_secrets_are_encrypted(ada, subscribe):
    subscribe(ada.client)
    fields = subscribe(ada.client).fields
    with connection.cursor() as cursor:
        stored = [cursor.execute(f"SELECT * FROM webapp_{name}").fetchall() for name in ("device", "pushkey")]
    assert [len(rows) for rows in stored] == [1, 1]
    for secret in (fields["endpoint"], fields["secret"], "PRIVATE KEY"):
        assert secret not in str(stored) + ada.client.get("/notifications/devices").text


def test_signing_out_ends_that_browsers_pushes_alone(ada, subscribe):
    subscribe(ada.client)
    phone = subscribe(another_browser(ada))
    ada.client.post("/sign-out")
    assert [each.endpoint for each in Device.objects.all()] == [phone.fields["endpoint"]]


@pytest.mark.parametrize(("name", "left"), [("ada", 1), ("bo", 0)])
def test_after_a_session_ran_out_pushes_go_on_only_for_the_same_user(ada, join, subscribe, name, left):
    join("bo")
    subscribe(ada.client)
    ada.client.session.delete()
    assert ada.client.post("/sign-in", {"username": f"{name}@example.com", "password": PASSWORD}).status_code == 302
    assert Device.objects.count() == left


def test_a_new_password_ends_the_other_browsers_and_a_removal_ends_all(ada, join, subscribe):
    laptop = subscribe(ada.client)
    subscribe(another_browser(ada))
    assert (
        ada.client.post("/account", {"current": PASSWORD, "password": PASSWORD * 2, "again": PASSWORD * 2}).status_code
        == 302
    )
    assert [each.endpoint for each in Device.objects.all()] == [laptop.fields["endpoint"]]
    people.remove(ada, actor=join("root", is_admin=True))
    assert not Device.objects.exists()


@pytest.mark.parametrize(
    ("agent", "label"),
    [
        ("Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0 Mobile Safari/537.36", "Chrome · Android"),
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/140.0 Safari/537.36 Edg/140.0", "Edge · Windows"),
        ("Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Safari/604.1", "Safari · iPhone"),
        ("", "A browser"),
    ],
)
def test_a_device_is_named_for_its_browser(agent, label):
    assert devices.label_of(agent) == label


@pytest.mark.parametrize(
    ("origin", "administrator", "contact"),
    [
        ("https://hub.example.com", "root@example.com", "https://hub.example.com"),
        ("https://localhost:8443", "root@example.com", "mailto:root@example.com"),
        ("https://hub.local", "root@localhost", "mailto:ada@example.com"),
        ("", "root@firm.invalid", "mailto:ada@example.com"),
    ],
)
def test_the_contact_is_one_that_apple_takes(ada, join, subscribe, settings, origin, administrator, contact):
    browser, root = subscribe(ada.client), join("root", is_admin=True)
    User.objects.update(is_admin=False)
    User.objects.filter(pk=root.pk).update(email=administrator, is_admin=True)
    settings.PUBLIC_ORIGIN = origin
    notify([ada.pk], "Call Bo", "/")
    work()
    assert [jwt.decode(each, options={"verify_signature": False})["sub"] for each in browser.tokens] == [contact]


def test_a_token_is_used_for_hours_and_renewed_in_time(ada, subscribe, monkeypatch):
    browser, since = subscribe(ada.client), time.time() // protocol.RENEWAL_SECONDS * protocol.RENEWAL_SECONDS
    for later in (0, 3600, protocol.RENEWAL_SECONDS):
        monkeypatch.setattr(protocol, "time", SimpleNamespace(time=lambda later=later: since + later))
        notify([ada.pk], f"After {later}", "/")
        work()
    assert browser.tokens[0] == browser.tokens[1] != browser.tokens[2]
