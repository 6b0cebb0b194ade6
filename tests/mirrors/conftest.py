"""Checks inside this process, against real servers. What is queued waits until the test runs it."""

from contextlib import closing

import pytest

from skillhub.mirrors import actions, scheduling, tasks
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.sharing.conftest import bo, maxi, member, team  # noqa: F401
from tests.support.sources import Host


@pytest.fixture(scope="session")
def hosts():
    with closing(Host()) as first, closing(Host()) as second:
        yield first, second


@pytest.fixture(autouse=True)
def host(hosts, tmp_path, settings):
    """It stands in for GitHub in every test, so that no mistake can reach the real one."""
    for each in hosts:
        each.reset(tmp_path)
    settings.INTERNAL_HOSTS, settings.GITHUB_URL = [each.host for each in hosts], hosts[0].origin
    return hosts[0]


@pytest.fixture
def other_host(hosts):
    return hosts[1]


@pytest.fixture
def repo(host):
    return host.repository()


class Queue(list):
    def run(self):
        while self:
            tasks.check_mirror(self.pop(0))


@pytest.fixture(autouse=True)
def queue(monkeypatch):
    queue = Queue()
    monkeypatch.setattr(scheduling, "enqueue_on_commit", lambda _, mirror_id: queue.append(mirror_id))
    return queue


@pytest.fixture
def check(queue, ada):  # noqa: F811
    def check(mirror):
        actions.check_now(mirror, actor=ada)
        queue.run()
        mirror.refresh_from_db()
        return mirror

    return check


@pytest.fixture
def follow(team, ada, bo, check):  # noqa: F811
    """Ada follows a source for a team of two, and its first check runs."""
    return lambda address, actor=ada, **more: check(actions.follow(team, address, actor=actor, **more))
