"""Imports inside this process. A task runs as soon as it is queued, unless the test holds the queue."""

from types import SimpleNamespace

import pytest

from skillhub.transfer import actions, tasks
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.transfer.github import GitHub


@pytest.fixture(autouse=True)
def queue(monkeypatch):
    def run():
        while queue.waiting:
            task, import_id = queue.waiting.pop(0)
            getattr(tasks, task)(import_id)

    def enqueue(*message):
        queue.waiting.append(message)
        if not queue.held:
            run()

    queue = SimpleNamespace(held=False, waiting=[], run=run)
    monkeypatch.setattr(actions, "enqueue_on_commit", enqueue)
    return queue


@pytest.fixture(autouse=True)
def github(service, elsewhere, settings):
    """In every test, so that no mistake can reach the real one."""
    settings.INTERNAL_HOSTS = [service.host, elsewhere.host]
    settings.GITHUB_URL = service.origin
    service.replies = GitHub(elsewhere)
    yield service.replies
    service.replies = {}
