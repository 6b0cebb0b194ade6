"""Skillhub as an installed app: notifications in the page and as pushes, the offline page, and sharing to it."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import FLAGS
from tests.browser.steps import box, button, go
from tests.support import chromium
from tests.support.processes import PASSWORD, eventually
from tests.support.push import Subscription

ACTIVE = "navigator.serviceWorker.ready.then(({active}) => active.state === 'activated')"
# Chromium itself would sign up with Google's service.
SIGN_UP = """const made = {endpoint, toJSON: () => ({endpoint, keys: {p256dh, auth}}), unsubscribe() {}};
Notification.requestPermission = async () => "granted";
PushManager.prototype.getSubscription = async () => (localStorage.on ? made : null);
PushManager.prototype.subscribe = async () => (localStorage.on = 1) && made;"""
# Chromium forgets a notification if it is asked for the list in the moment between storing and showing it.
NOTE_SHOWN = """() => {
  const show = registration.showNotification.bind(registration);
  registration.showNotification = (...what) => show(...what).then(() => (self.hasShown = true));
}"""
# What the system does with the manifest's share target.
SHARE = """async ([fields, names]) => {
  const {action, method, enctype, params} = (await (await fetch("/manifest.webmanifest")).json()).share_target;
  const form = Object.assign(document.createElement("form"), {action, method, enctype});
  const add = (facts) => form.append(Object.assign(document.createElement("input"), facts));
  for (const [name, value] of Object.entries(fields)) add({name: params[name], value});
  const files = new DataTransfer();
  for (const name of names) files.items.add(new File(["Milk"], name));
  add({type: "file", name: params.files[0].name, files: files.files});
  document.body.appendChild(form).submit();
}"""


@pytest.mark.parametrize("path", ["/", "/files"])
def test_a_notification_shows_at_once_on_one_socket(page, ada, path):
    page, sockets = page.context.new_page(), []
    page.on("websocket", lambda socket: sockets.append(socket.url))
    page.goto(ada.hub.url + path)
    ada.submit("/notifications/test")
    expect(page.get_by_role("link", name="Notifications, 1 unread")).to_be_visible()
    button(page, "Dismiss").click()
    ada.submit("/notifications/test")
    expect(page.get_by_role("link", name="Notifications, 2 unread")).to_be_visible()
    assert len(sockets) == 1
    page.get_by_role("link", name="This is a test").click()  # One alone: the dismissed one stays away.
    expect(page.get_by_role("link", name="Notifications, 1 unread")).to_be_visible()


def test_it_can_be_installed_and_shows_a_push(browser, ada, tmp_path):
    options = {"executable_path": chromium.on_path(), "args": FLAGS, "permissions": ["notifications"]}
    with closing(browser.browser_type.launch_persistent_context(tmp_path, **options)) as profile:
        page = profile.new_page()
        page.goto(ada.hub.url)
        page.get_by_label("Email").fill(ada.email)
        page.get_by_label("Password").fill(PASSWORD)
        button(page, "Sign in").click()
        expect(box(page)).to_be_visible()
        eventually(lambda: page.evaluate(ACTIVE))
        tools, registrations = profile.new_cdp_session(page), []
        assert tools.send("Page.getAppManifest")["errors"] == []
        assert tools.send("Page.getInstallabilityErrors")["installabilityErrors"] == []

        tools.on("ServiceWorker.workerRegistrationUpdated", lambda event: registrations.extend(event["registrations"]))
        tools.send("ServiceWorker.enable")
        eventually(lambda: page.evaluate("1") and registrations)
        push = {"origin": ada.hub.url, "registrationId": registrations[0]["registrationId"]}
        data = json.dumps({"id": 7, "text": "Call Bo", "path": "/notifications/7"})
        [worker] = eventually(lambda: page.evaluate("1") and profile.service_workers)
        worker.evaluate(NOTE_SHOWN)
        tools.send("ServiceWorker.deliverPushMessage", push | {"data": data})
        eventually(lambda: worker.evaluate("self.hasShown"))
        shown = "navigator.serviceWorker.ready.then(r => r.getNotifications()).then(n => n.map(n => [n.body, n.data]))"
        assert eventually(lambda: page.evaluate(shown)) == [["Call Bo", "/notifications/7"]]


def test_offline_there_is_a_page_and_nothing_private_is_stored(page, window, ada):
    eventually(lambda: page.evaluate(ACTIVE))
    go(page, "Files")
    expect(page.get_by_role("heading", name="Files")).to_be_visible()
    stored = """async () => (await Promise.all((await caches.keys()).map(
        async (name) => (await (await caches.open(name)).keys()).map(({url}) => new URL(url).pathname)))).flat()"""
    assert page.evaluate(stored) == ["/offline"]
    window.set_offline(True)
    page.reload()
    expect(page.get_by_role("heading", name="Skillhub cannot be reached")).to_be_visible()
    expect(page.get_by_role("link", name="Try again")).to_be_visible()
    window.set_offline(False)  # The page comes back by itself.
    expect(page.get_by_role("heading", name="Files")).to_be_visible()


def test_push_is_switched_on_and_off_for_this_browser(page, window, ada):
    fields = Subscription("https://push.example/a", "").fields
    window.add_init_script(f"const {{endpoint, public_key: p256dh, secret: auth}} = {json.dumps(fields)};{SIGN_UP}")
    go(page, "Notifications")
    go(page, "Devices")
    button(page, "Switch push on").click()
    expect(page.get_by_role("list", name="Devices with push")).to_contain_text("This browser")
    expect(page.get_by_text("Push is on")).to_be_visible()
    page.evaluate("localStorage.clear()")  # The browser loses its subscription.
    page.reload()
    expect(button(page, "Switch push on")).to_be_visible()
    button(page, "Remove").click()
    expect(page.get_by_text("None yet.")).to_be_visible()


def test_a_share_waits_in_the_message_box(page, ada):
    box(page).fill("Sum up:")
    page.evaluate(SHARE, [{"title": "News", "url": "https://news.example/a"}, ["list.txt"]])
    expect(box(page)).to_have_value("Sum up:\n\nNews\nhttps://news.example/a")
    expect(page.get_by_role("list", name="Attachments")).to_contain_text("list.txtReady")
    expect(page.get_by_role("article")).to_have_count(0)


def test_a_share_survives_signing_in(window, ada):
    page = window.new_page()
    page.goto(ada.hub.url)
    with page.expect_request("**/js/share.js"):
        page.evaluate(SHARE, [{"text": "Buy milk"}, []])
    page.get_by_label("Email").fill(ada.email)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    expect(box(page)).to_have_value("Buy milk")
