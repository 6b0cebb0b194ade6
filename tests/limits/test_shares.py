"""Rates and things at once, with low settings. Each user has limits of their own, whichever process they reach."""

import json
import time
import uuid
from contextlib import ExitStack

import httpx
import pytest
from websockets.exceptions import InvalidStatus

from tests.support.people import frames_until
from tests.support.processes import eventually

RATE = 150
SETTINGS = {
    "SKILLHUB_API_RATE": str(RATE),
    "SKILLHUB_PAGE_RATE": "40",
    "SKILLHUB_FRAME_RATE": "10",
    "SKILLHUB_USER_SOCKETS": "2",
    "SKILLHUB_USER_TURNS": "3",
}


def until_refused(ask, is_refusal=lambda reply: reply.status_code == 429):
    """How many were let through in the minute of the refusal, at least and at most, and that refusal."""
    times = []
    while True:
        began, reply = time.time() // 60, ask()
        if is_refusal(reply):
            return sum(start >= time.time() // 60 for start, _ in times), sum(end >= began for _, end in times), reply
        times.append((began, time.time() // 60))
        assert len(times) <= 2 * RATE


def message(text="Hello"):
    return {"action": "send", "id": str(uuid.uuid4()), "text": text}


def test_the_api_counts_a_user_across_processes_and_spares_the_rest(clerk):
    ada, bo = clerk.add(), clerk.add()
    least, most, reply = until_refused(lambda: ada.api("GET", "models"))
    assert least <= RATE <= most
    assert f"{RATE} requests in a minute. Try again in {reply.headers['Retry-After']} second" in reply.json()["detail"]
    assert (bo.api("GET", "models").status_code, ada.pages.get("/account").status_code) == (200, 200)


def test_wrong_tokens_count_against_their_address_and_not_against_its_users(clerk):
    with httpx.Client(base_url=clerk.hub.url, verify=False, timeout=30) as stranger:
        until_refused(lambda: stranger.get("/api/v1/models", headers={"Authorization": f"Bearer {uuid.uuid4()}"}))
        assert stranger.get("/healthz").status_code == 200
    assert clerk.add().api("GET", "models").status_code == 200


def test_a_page_says_how_to_send_a_form_again(clerk):
    ada = clerk.add()
    *_, reply = until_refused(lambda: ada.pages.get("/account", headers={"Accept": "text/html"}))
    assert "40 requests in a minute" in reply.text
    assert "reload this page to send it again" in reply.text


def test_a_refused_frame_gets_its_own_reply_and_changes_nothing(clerk):
    ada, chat_id = clerk.add(), uuid.uuid4()
    with ada.socket(chat_id) as first, ada.socket(chat_id) as second:
        pages = [first, second]

        def ask():
            pages.reverse()
            pages[0].send(json.dumps(sent := message(" ")))
            reply = frames_until(pages[0], '"reply"')[-1]
            assert reply["id"] == sent["id"]
            return reply["error"]

        least, most, _ = until_refused(ask, lambda error: "10 requests in a minute" in error)
    assert least <= 10 <= most


def test_sockets(clerk):
    ada, bo = clerk.add(), clerk.add()

    def opens(person):
        try:
            with person.socket(uuid.uuid4()):
                return True
        except InvalidStatus:
            time.sleep(0.2)  # Each try counts against the rate.

    with ExitStack() as stack:
        for _ in range(2 * len(clerk.hub.urls)):
            stack.enter_context(ada.socket(uuid.uuid4()))
        with pytest.raises(InvalidStatus) as refused:
            ada.socket(uuid.uuid4()).__enter__()
        assert (refused.value.response.status_code, b"2 pages open" in refused.value.response.body) == (429, True)
        assert opens(bo)
    eventually(lambda: opens(ada))


def test_turns(clerk, model):
    ada, bo, gate = clerk.add(), clerk.add(), model.gate()
    *busy, extra = [ada.chat() for _ in range(4)]
    for chat in busy:
        model.will_say("Well", gate)
        chat.start("Hello")
    eventually(lambda: len(model.requests) == 3)

    reply = extra.post("Hello")
    assert (reply.status_code, reply.headers["Retry-After"]) == (429, "5")
    assert "3 of your chats" in reply.json()["detail"]
    with ada.socket(extra.id) as page:
        page.send(json.dumps(message()))
        assert "3 of your chats" in frames_until(page, '"reply"')[-1]["error"]
    assert extra.read()["messages"] == []
    assert bo.chat().send("Hello")["status"] == "idle"

    busy[0].stop()
    assert extra.send("Hello")["status"] == "idle"
