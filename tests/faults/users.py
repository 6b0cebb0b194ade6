"""A user who chats, decides and edits a skill, whatever is going wrong, and notes every answer."""

import itertools
import json
import random
import re
import socket
import threading
import time
import uuid
from contextlib import ExitStack, suppress

import httpx
from websockets.exceptions import WebSocketException

from tests.faults.ledger import LOST, NO, STRICT, STUCK, UNCLEAR, UNSURE, YES, Decision, Story, last_exchange
from tests.support.people import CALENDAR

DROPPED = (OSError, EOFError, WebSocketException)
OUTAGE = "so this may not have been saved"
MESSAGES_A_CHAT, WAITS_FOR = 12, 20  # After that many seconds the user leaves a chat as it is, for the last check.


class User:
    def __init__(self, person, number, seed, ledger, drops, happened):
        self.person, self.ledger, self.drops, self.happened = person, ledger, drops, happened
        self.dice, self.names = random.Random(f"{seed}/{number}"), (f"m{number}-{at}" for at in itertools.count())
        self.stories, self.saves, self.socket, self.shown = [], {}, None, ""
        self.leaving, self._open = threading.Event(), ExitStack()

    def ask(self, what, request):
        """Returns the reply, and what it means."""
        try:
            reply = request()
        except httpx.TransportError:
            self.ledger.tally["requests cut off"] += 1
            return None, UNSURE
        if reply.status_code == 503 and OUTAGE in reply.text:
            self.ledger.tally["requests told of the outage"] += 1
            return reply, UNSURE
        clear = reply.is_success or reply.status_code in (409, 422)
        self.ledger.check(clear, UNCLEAR, f"{what or 'a read'} got {reply.status_code} {reply.text[:100]!r}")
        if reply.is_success and what:
            self.ledger.tally[f"{what} acknowledged"] += 1
        return reply, YES if reply.is_success else NO if clear else UNSURE

    def api(self, what, *request):
        return self.ask(what, lambda: self.person.api(*request))

    def read(self, story):
        reply, answer = self.api("", "GET", f"chats/{story.id}")
        if answer == YES:
            self.ledger.observe(story, state := reply.json())
            return state
        return None

    def work(self):
        while not self.leaving.is_set():
            reply, answer = self.api("chats", "POST", "chats", {})
            if answer != YES:
                time.sleep(0.5)
                continue
            self.stories.append(story := Story(reply.json()["id"]))
            self.ledger.stories.append(story)
            self.hang_up()
            self._converse(story)

    def _converse(self, story):
        acted = time.monotonic()
        while not self.leaving.is_set():
            state = self.read(story)
            if state and state["status"] != "running":
                if len(story.messages) >= MESSAGES_A_CHAT and self.dice.random() < 0.5:
                    return
                self._act(story, state)
                acted = time.monotonic()
            elif state and time.monotonic() - acted > WAITS_FOR:
                return
            elif state and self.dice.random() < 0.05:
                self.stop(story, state)
            self.watch(story, 2)

    def _act(self, story, state):
        roll = self.dice.random()
        if state["status"] == "waiting" and roll < 0.08:
            self.stop(story, state)
        elif state["status"] == "waiting" and roll < 0.92:
            for call in state["calls"]:
                if call["state"] == "pending":
                    self.decide(story, call, self.dice.choices(["approve", "edit", "deny"], [5, 2, 2])[0])
        elif state["status"] == "failed" and roll < 0.5:
            self.retry(story, state)
        else:
            if self.dice.random() < 0.3:
                self.edit_skill()
            if (cards := [each for each in state["calls"] if story.decisions[each["id"]]]) and roll < 0.3:
                self.decide(story, self.dice.choice(cards), "approve")  # In a tab that still shows the old card.
            self.send(story, self.dice.choices(["say", "read", "write", "two"], [2, 1, 4, 3])[0])

    def send(self, story, wish):
        text = f"/diary {next(self.names)} {wish}"
        story.messages[text] = UNSURE
        if self.socket and self.dice.random() < 0.6:
            story.messages[text] = self._send_as_a_page(story, text)
        else:
            story.messages[text] = self.api("messages", "POST", f"chats/{story.id}/messages", {"text": text})[1]
        self.shown = ""
        return story.messages[text]

    def _send_as_a_page(self, story, text):
        """A page sends a message again on each new socket, until there is a reply."""
        request = json.dumps({"action": "send", "id": uuid.uuid4().hex, "text": text})
        tries = itertools.count()
        while True:
            try:
                self._connect(story).send(request)
                if next(tries) < 2:  # Or one message would meet every fault, and its user would never read the chat.
                    self._drop_if_due("socket-drop-sending")
                while (frame := json.loads(self.socket.recv(60)))["type"] != "reply":
                    pass
            except DROPPED:
                self.hang_up()
                if self.leaving.wait(1):
                    return UNSURE
                continue
            if not frame["error"]:
                self.ledger.tally["messages acknowledged"] += 1
                return YES
            if outage := OUTAGE in frame["error"]:
                self.ledger.tally["requests told of the outage"] += 1
            return UNSURE if outage else NO

    def _connect(self, story):
        self.socket = self.socket or self._open.enter_context(self.person.socket(story.id, close_timeout=0.1))
        return self.socket

    def _drop_if_due(self, fault):
        try:
            self.drops.remove(fault)
        except ValueError:
            return
        self.happened(fault)
        self.socket.socket.shutdown(socket.SHUT_RDWR)
        raise ConnectionError

    def hang_up(self):
        with suppress(*DROPPED):
            self._open.close()
        self.socket = None

    def watch(self, story, seconds):
        """Until the socket shows that it is the user's move."""
        deadline = time.monotonic() + seconds
        try:
            while True:
                frame = json.loads(self._connect(story).recv(max(deadline - time.monotonic(), 0)))
                if frame["type"] == "text":
                    self._drop_if_due("socket-drop-streaming")
                elif frame.get("turns"):
                    self.shown = frame["turns"][-1]
                    if 'data-status="running"' not in self.shown:
                        return
        except TimeoutError:
            pass
        except DROPPED:
            self.hang_up()
            time.sleep(1)

    def decide(self, story, call, how):
        title = call["arguments"]["title"]
        decision = Decision({"approve": title, "edit": f"{title}-edited", "deny": None}[how])
        story.decisions[call["id"]].append(decision)
        if how != "edit" and self.dice.random() < 0.3:
            decision.answer = self.ask("decisions", lambda: self.person.submit(f"/calls/{call['id']}/{how}"))[1]
        else:
            body = {"approve": how != "deny", "arguments": {"title": decision.title} if decision.title else None}
            decision.answer = self.api("decisions", "POST", f"calls/{call['id']}/decision", body)[1]

    def stop(self, story, state):
        asked = last_exchange(state)[0]
        story.stopped[asked] = self.api("stops", "POST", f"chats/{story.id}/stop")[1]

    def retry(self, story, state):
        page, answer = self.ask("", lambda: self.person.pages.get(f"/chats/{story.id}"))
        if answer != YES or not (buttons := re.findall(r"/turns/\d+/retry", page.text)):
            return UNSURE
        asked, *replies = last_exchange(state)
        name = asked.split()[1]
        story.replaceable |= {text.split()[0] for text in replies}
        story.replaceable |= {
            call["id"]
            for call in state["calls"]
            if call["arguments"].get("title", f"{name}/").startswith(f"{name}/")
            and (call["tool"] == "list-events" or call["state"] not in ("running", "done", "unknown"))
        }
        if asked in story.stopped:
            story.stopped[asked] = UNSURE
        if "interrupted" in state["error"]:
            self.ledger.tally["interrupted turns retried"] += 1
        return self.ask("retries", lambda: self.person.submit(buttons[-1]))[1]

    def edit_skill(self):
        text = f"{CALENDAR}\nNote {next(self.names)}.\n"
        self.saves[text] = self.api("saves", "PUT", f"skills/{self.person.diary}", {"text": text})[1]

    def take_stock(self, patience):
        """Once the faults are over. Nothing here may fail any more, but a busy machine can still time a turn out."""
        deadline = time.monotonic() + patience
        self._check_saves()
        for story in reversed(self.stories):  # The newest first, on the socket that has been through it all.
            if self._comes_to_rest(story, deadline):
                self._goes_on(story, patience)
            self.hang_up()

    def _check_saves(self):
        path = f"skills/{self.person.diary}"
        numbers = range(1, self.person.ok("GET", path)["version"] + 1)
        kept = [self.person.ok("GET", f"{path}/versions/{number}")["text"] for number in numbers]
        for text, answer in self.saves.items():
            self.ledger.check(answer != YES or text in kept, LOST, f"the saved {text.split()[-1]} is in no version")

    def _comes_to_rest(self, story, deadline):
        """By itself: nothing is done here that could free it."""
        while True:
            state = self.read(story)
            if (
                state
                and state["status"] != "running"
                and not any(call["state"] in ("approved", "running") for call in state["calls"])
            ):
                return state
            if time.monotonic() > deadline:
                return self.ledger.check(
                    False, STUCK, f"chat {story.id} never came to rest: {state and last_exchange(state)}"
                )
            self.watch(story, 1)

    def _finish(self, story, patience):
        """Approves and retries until the last message has its answer."""
        for _ in range(8):
            state = self._comes_to_rest(story, time.monotonic() + patience)
            if not state or state["status"] == "idle":
                return state
            if state["status"] == "failed":
                self.ledger.check(self.retry(story, state) == YES, STUCK, f"chat {story.id} cannot be retried")
            for call in state["calls"]:
                if call["state"] == "pending":
                    self.decide(story, call, "approve")
        return self.ledger.check(False, STRICT, f"chat {story.id} cannot go on: {state['error']}")

    def _goes_on(self, story, patience):
        if not self._finish(story, patience):
            return
        self.ledger.check(self.send(story, "say") == YES, STRICT, f"chat {story.id} takes no more messages")
        if state := self._finish(story, patience):
            answer, deadline = last_exchange(state)[-1], time.monotonic() + patience
            while answer not in self.shown and time.monotonic() < deadline:
                self.watch(story, 1)
            self.ledger.check(answer in self.shown, STUCK, f"the socket of chat {story.id} never showed {answer!r}")
            self.ledger.tally["chats that went on"] += 1
