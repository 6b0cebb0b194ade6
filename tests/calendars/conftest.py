"""The calendar and mail tools, called in this process, against the stand-ins."""

import json
import uuid
from contextlib import closing

import pytest

from skillhub.accounts.models import User
from skillhub.connectors.clients import session
from skillhub.tools.base import ToolContext
from skillhub.tools.built_in import BUILT_IN
from tests.support.google_calendar import GoogleCalendar
from tests.support.graph import Graph
from tests.support.oauth import GoogleAccounts, MicrosoftAccounts, grant

SCOPES = {"gcal": ["calendar.events"], "outlook": ["Calendars.ReadWrite", "Mail.ReadWrite", "Mail.Send"]}


class Tools:
    """One service's tools, by the ends of their names, used as a chat would."""

    def __init__(self, prefix, user, server):
        self.prefix, self.user, self.server, self.seconds = prefix, user, server, 20
        self.since, self.until = ("time_min", "time_max") if prefix == "gcal" else ("start", "end")
        self.notes = "description" if prefix == "gcal" else "body"

    def tool(self, verb):
        return next(tool for tool in BUILT_IN if tool.name == f"{self.prefix}_{verb}")

    def plan(self, verb, **arguments):
        return self.tool(verb).checked_plan(self.user, arguments)

    def run(self, verb, call_id=None, **arguments):
        context = ToolContext(call_id or uuid.uuid4(), self.seconds, self.user)
        return self.tool(verb).run(context, self.plan(verb, **arguments).arguments)

    def remarks(self, verb, **arguments):
        context = ToolContext(uuid.uuid4(), self.seconds, self.user)
        return self.tool(verb).remarks(context, self.plan(verb, **arguments).arguments)

    def over(self, verb, since, until=None, **arguments):
        return self.run(verb, **{self.since: since, self.until: until or since}, **arguments)

    def listed(self, since, until=None, **arguments):
        return self.items(self.over("list_events", since, until, **arguments))

    def items(self, result):
        return [json.loads(line) for line in result.splitlines()[1:]]


@pytest.fixture(scope="session")
def stand_ins():
    with (
        closing(GoogleAccounts()) as google,
        closing(MicrosoftAccounts()) as microsoft,
        closing(GoogleCalendar(google)) as calendar,
        closing(Graph(microsoft)) as graph,
    ):
        yield {"gcal": calendar, "outlook": graph}


@pytest.fixture
def connected(db, settings, stand_ins, monkeypatch):
    monkeypatch.setattr(session, "FIRST_PAUSE", 0.01)
    user, settings.SERVICE_URLS = User.objects.create(email="ada@example.com", time_zone="Europe/Berlin"), {}

    def connected(prefix, scopes=None):
        server = stand_ins[prefix]
        server.reset()
        server.accounts.reset()
        settings.SERVICE_URLS |= server.service_urls | server.accounts.service_urls
        grant(user, server.accounts, scopes or SCOPES[prefix])
        return Tools(prefix, user, server)

    return connected


@pytest.fixture(params=["gcal", "outlook"])
def tools(request, connected):
    return connected(request.param)


@pytest.fixture
def server(tools):
    return tools.server


@pytest.fixture
def gcal(connected):
    return connected("gcal")


@pytest.fixture
def outlook(connected):
    return connected("outlook")
