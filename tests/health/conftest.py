"""Imports inside this process, with the real child processes. A task runs at once, unless the test holds the queue."""

import uuid
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from django.utils import timezone

from skillhub.personal.health import actions, tasks
from skillhub.tools.base import ToolContext
from skillhub.tools.health.questions import TOOLS
from tests.apps.conftest import _instance, ada, join  # noqa: F401


@pytest.fixture(autouse=True)
def queue(monkeypatch):
    def run():
        while queue.waiting:
            tasks.import_health(queue.waiting.pop(0))

    def enqueue(_, import_id):
        queue.waiting.append(import_id)
        if not queue.held:
            run()

    queue = SimpleNamespace(held=False, waiting=[], run=run)
    monkeypatch.setattr(actions, "enqueue_on_commit", enqueue)
    return queue


@pytest.fixture
def ask(ada, monkeypatch):  # noqa: F811
    """Runs a tool on Tuesday 10 March 2020."""

    def ask(name, **arguments):
        (tool,) = (each for each in TOOLS if each.name == name)
        tool.checked_plan(ada, arguments)
        with monkeypatch.context() as patched:
            patched.setattr(timezone, "now", lambda: datetime(2020, 3, 10, 12, tzinfo=UTC))
            return tool.run(ToolContext(uuid.uuid4(), 30, ada), arguments)

    return ask
