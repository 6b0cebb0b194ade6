"""A user of a running Skillhub, through its API, its pages and its socket."""

import itertools
import json
import re
import subprocess
import sys
import uuid
from functools import cached_property

import httpx
from websockets.sync.client import connect

from tests.support.processes import PASSWORD, eventually

# What `skillhub adduser` and `skillhub token` do, without starting Python twice for each test.
_CLERK = """
import sys, django
django.setup()
from django.db import connection
from skillhub.accounts import actions
for line in sys.stdin:
    email, is_admin, password = line.rstrip().split(" ", 2)
    user = actions.add_user(email, password, is_admin=is_admin == "True")
    print(actions.create_token(user), flush=True)
    connection.close()
"""

CALENDAR = """---
name: Diary
description: Creates calendar events and lists the schedule.
requires-time-anchor: true
allowed-tools: [create-event, list-events]
---
List the events before you answer a question about the schedule.
"""
EVENT = {
    "type": "object",
    "properties": {"title": {"type": "string"}, "start": {"type": "string"}, "guests": {"type": "integer"}},
    "required": ["title"],
}


class Clerk:
    def __init__(self, hub):
        self.hub = hub
        environment = hub.environment | {"DJANGO_SETTINGS_MODULE": "skillhub.settings"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([sys.executable, "-c", _CLERK], env=environment, **pipes)

    def add(self, *, is_admin=False):
        email = f"ada-{uuid.uuid4().hex[:6]}@example.com"
        print(email, is_admin, PASSWORD, file=self.process.stdin, flush=True)
        return Person(self.hub, email, self.process.stdout.readline().strip())

    def close(self):
        self.process.communicate()


def _client(**options):
    # No kept connections, as tests restart the server; no certificates to load, as all is plain HTTP.
    return httpx.Client(verify=False, timeout=30, limits=httpx.Limits(max_keepalive_connections=0), **options)


def cookie(holder, kind):
    return next(each for each in holder.cookies.jar if each.name.startswith(f"skillhub_{kind}"))


class Person:
    def __init__(self, hub, email, token):
        self.hub, self.email, self.token = hub, email, token
        self.http = _client(headers={"Authorization": f"Bearer {token}"})
        self._urls = itertools.cycle(hub.urls)

    def api(self, method, path, body=None):
        """In team mode, each request goes to the other web process."""
        return self.http.request(method, f"{next(self._urls)}/api/v1/{path}", json=body)

    def ok(self, method, path, body=None):
        reply = self.api(method, path, body)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def add_tool(self, name, url, method="POST", **more):
        return self.ok("POST", "tools", {"name": name, "url": url, "method": method, **more})["id"]

    def add_skill(self, text, *, enabled=True):
        skill = self.ok("POST", "skills", {"text": text})["id"]
        self.switch(skill, enabled)
        return skill

    def switch(self, skill, enabled):
        self.ok("PUT", f"skills/{skill}/enabled", {"enabled": enabled})

    def switch_on_web_research(self):
        self.switch(self.ok("GET", "skills?q=web-research")["items"][0]["id"], True)

    def add_diary(self, service):
        about = "Adds an event to your calendar."
        self.create_event = self.add_tool(
            "create-event", f"{service.origin}/events", parameters=EVENT, description=about
        )
        self.add_tool("list-events", f"{service.origin}/list", "GET")
        self.diary = self.add_skill(CALENDAR)
        return self

    def chat(self, **settings):
        return Chat(self, self.ok("POST", "chats", settings)["id"])

    @cached_property
    def pages(self):
        client = _client(base_url=self.hub.url)
        client.get("/sign-in")
        self.submit("/sign-in", client, username=self.email, password=PASSWORD)
        assert cookie(client, "session")
        return client

    def submit(self, path, client=None, /, **fields):
        client = client or self.pages
        return client.post(path, data=fields, headers={"X-CSRFToken": cookie(client, "csrf").value})

    def socket(self, chat_id, **options):
        url, session = next(self._urls), cookie(self.pages, "session")
        options = {
            "origin": url,
            "additional_headers": {"Cookie": f"{session.name}={session.value}"},
            "proxy": None,
            "open_timeout": 30,
        } | options
        return connect(f"ws{url.removeprefix('http')}/chats/{chat_id}/socket", **options)


def frames_until(socket, wanted):
    """Every frame up to and including the first whose JSON contains the text."""
    frames = []
    while not frames or wanted not in json.dumps(frames[-1], ensure_ascii=False).replace('\\"', '"'):
        frames.append(json.loads(socket.recv(timeout=30)))
    return frames


class Chat:
    def __init__(self, person, chat_id):
        self.person, self.id = person, chat_id

    def read(self):
        return self.person.ok("GET", f"chats/{self.id}")

    def post(self, text):
        return self.person.api("POST", f"chats/{self.id}/messages", {"text": text})

    def start(self, text):
        assert self.post(text).status_code == 202

    def when(self, holds):
        return eventually(lambda: holds(state := self.read()) and state)

    def settled(self):
        return self.when(lambda state: state["status"] != "running")

    def send(self, text):
        self.start(text)
        return self.settled()

    def decide(self, call, approve=True, **more):
        return self.person.api("POST", f"calls/{call['id']}/decision", {"approve": approve, **more})

    def approve(self, call, **more):
        reply = self.decide(call, **more)
        assert reply.status_code == 200, (reply.text, call)
        return self.settled()

    def stop(self):
        self.person.ok("POST", f"chats/{self.id}/stop")
        return self.settled()

    def retry(self):
        turn = re.findall(r"/turns/\d+/retry", self.person.pages.get(f"/chats/{self.id}").text)[-1]
        assert self.person.submit(turn).status_code == 204
        return self.settled()


def texts(state):
    return [message["text"] for message in state["messages"]]


def states(state):
    return [call["state"] for call in state["calls"]]
