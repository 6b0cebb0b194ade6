import io
import json
import uuid

import pytest

from skillhub.personal import permissions
from skillhub.personal.events import actions
from skillhub.personal.models import Kind
from skillhub.skillformat import tool_key
from skillhub.tools.base import ToolContext
from skillhub.tools.built_in import BUILT_IN
from tests.apps.conftest import join  # noqa: F401


class Diary:
    """A user's calendar, through the tools as a chat calls them."""

    def __init__(self, user):
        self.user, self.client = user, user.client

    def tool(self, verb):
        return next(tool for tool in BUILT_IN if tool.name == tool_key(f"calendar-{verb}"))

    def plan(self, verb, **arguments):
        return self.tool(verb).checked_plan(self.user, arguments)

    def run(self, verb, call_id=None, **arguments):
        context = ToolContext(call_id or uuid.uuid4(), 60, self.user)
        return self.tool(verb).run(context, self.plan(verb, **arguments).arguments)

    def query(self, start, end="", **arguments):
        return json.loads(self.run("query-events", start=start, end=end, **{"limit": 50} | arguments))

    def lines(self, start, end=""):
        return [f"{each['title']}: {each['when']}" for each in self.query(start, end)["events"]]

    def id_on(self, day):
        return self.query(day)["events"][0]["id"]

    def load(self, content):
        return actions.import_file(
            io.BytesIO(content.encode() if isinstance(content, str) else content), actor=self.user
        )


@pytest.fixture
def local(db, join):  # noqa: F811
    user = join("ada")
    user.time_zone = "Europe/Berlin"
    user.save()
    permissions.grant(user, Kind.CALENDAR)
    return Diary(user)


@pytest.fixture
def remote(local, dav):
    dav.connect(local.user, "events")
    return local


@pytest.fixture(params=["local", "remote"])
def diary(request, db):
    return request.getfixturevalue(request.param)
