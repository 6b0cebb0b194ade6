"""These run inside this process, with real commits: the SDK's store is read from other threads."""

import uuid
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from django.test import Client

from skillhub.accounts import actions as accounts
from skillhub.connectors.needs import connected
from skillhub.tools.access import all_tools
from skillhub.tools.base import ToolContext
from skillhub.tools.mcp import pages
from skillhub.tools.mcp.remote import waiting, wire
from tests.support.mcp_server import Tracker
from tests.support.pauses import let_pass
from tests.support.processes import PASSWORD


class Member:
    """A user, who does everything through the pages."""

    def __init__(self, name):
        self.user = accounts.add_user(f"{name}@example.com", PASSWORD)
        self.browser = self.new_browser()

    def new_browser(self):
        browser = Client(headers={"Host": "127.0.0.1:8000"})
        browser.force_login(self.user)
        return browser

    def add(self, url, name="Tracker", **fields):
        reply = self.browser.post("/tools/mcp/new", {"name": name, "url": url, **fields})
        assert reply.status_code == 302, reply.context["form"].errors
        self.path, self.pk = reply.url, int(reply.url.rpartition("/")[2])
        return self

    @property
    def server(self):
        return self.user.mcp_servers.get(pk=self.pk)

    @property
    def page(self):
        return self.browser.get(self.path).text

    def post(self, action, **fields):
        return self.browser.post(f"{self.path}/{action}", fields, follow=True)

    @property
    def tickets(self):
        return " ".join(entry.ticket for entry in pages.grouped_tools(self.server)["waiting"])

    def accept(self):
        self.post("accept", tools=self.tickets)
        return self

    def switch(self, tool, switch, **on):
        return self.browser.post(f"/tools/mcp/tools/{tool.row.pk}", {"switch": switch, "version": tool.version, **on})

    @property
    def tools(self):
        return {tool.name: tool for tool in all_tools(self.user) if tool.ref.startswith("mcp:")}

    def call(self, name="tracker_create_issue", seconds=20, **arguments):
        tool = self.tools[name]
        tool.checked_plan(self.user, arguments)
        return tool.run(ToolContext(uuid.uuid4(), seconds, self.user), arguments)


@pytest.fixture
def join(transactional_db):
    accounts.open_instance()
    return Member


@pytest.fixture
def ada(join):
    return join("ada")


@pytest.fixture
def start(settings):
    """Starts a server that the guard lets through."""
    with ExitStack() as stack:

        def start(**options):
            tracker = stack.enter_context(closing(Tracker(**options)))
            settings.INTERNAL_HOSTS = [*settings.INTERNAL_HOSTS, tracker.host]
            return tracker

        yield start


@pytest.fixture
def tracker(start, ada):
    """A server whose tools Ada has accepted."""
    tracker = start()
    ada.add(tracker.url).accept()
    return tracker


@pytest.fixture
def run_out(monkeypatch):
    """Lets that many seconds pass for the calls under way."""

    def run_out(seconds):
        before = wire.time.monotonic
        monkeypatch.setattr(wire, "time", SimpleNamespace(monotonic=lambda: before() + seconds))
        let_pass(waiting._loop(), seconds)

    return run_out


@pytest.fixture
def signals():
    users = []

    def note(user, **_):
        users.append(user)

    connected.connect(note)
    yield users
    connected.disconnect(note)
