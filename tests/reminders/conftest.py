"""Each test that takes `agenda` runs twice: with the reminders in Skillhub, and on a real CalDAV server."""

import json
import uuid
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.personal.reminders.ringing import ring_due_reminders
from skillhub.tools.base import ToolContext
from skillhub.tools.reminders import TOOLS
from tests.apps.conftest import _instance, ada, join  # noqa: F401

BERLIN = ZoneInfo("Europe/Berlin")


class Agenda:
    def __init__(self, user):
        self.user, self.client = user, user.client
        self.move_to("2027-03-10T12:00")  # A Wednesday. The clocks go forward on 28 March.

    def move_to(self, local):
        self.now = datetime.fromisoformat(local).replace(tzinfo=BERLIN).astimezone(ZoneInfo("UTC"))

    def tool(self, verb):
        return next(each for each in TOOLS if each.name == f"reminders_{verb}")

    def plan(self, verb, **arguments):
        return self.tool(verb).checked_plan(self.user, arguments)

    def run(self, verb, call_id=None, **arguments):
        context = ToolContext(call_id or uuid.uuid4(), 20, self.user)
        return self.tool(verb).run(context, self.plan(verb, **arguments).arguments)

    def add(self, title="Call Bo", **arguments):
        """What the other tools name it by."""
        return {"id": int(self.run("create", title=title, **arguments).split()[-1]), "title": title}

    def listed(self, **arguments):
        return [json.loads(line) for line in self.run("list", **arguments).splitlines()[1:]]

    def dues(self):
        return [each.get("due") for each in self.listed()]

    def rung_by(self, local):
        """The titles that ring once the clock has moved on to that time."""
        self.move_to(local)
        before = self.user.notifications.count()
        ring_due_reminders()
        ring_due_reminders()
        return [each.text.removeprefix("Reminder: ") for each in self.user.notifications.order_by("pk")[before:]]

    def upload(self, text):
        file = SimpleUploadedFile("tasks.ics", text.encode())
        return self.client.post("/reminders/upload", {"file": file}, follow=True).text


@pytest.fixture
def local(ada, monkeypatch):  # noqa: F811
    ada.time_zone = BERLIN.key
    ada.save()
    permissions.grant(ada, Kind.REMINDERS)
    agenda = Agenda(ada)

    def now():
        agenda.now += datetime.resolution
        return agenda.now

    monkeypatch.setattr(timezone, "now", now)
    ada.client.logout()
    ada.client.force_login(ada)
    return agenda


@pytest.fixture
def remote(local, dav):
    dav.connect(local.user, "reminders")
    return local


@pytest.fixture(params=["local", "remote"])
def agenda(request):
    return request.getfixturevalue(request.param)
