"""One grant and several real processes, on SQLite and on PostgreSQL."""

import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest
from aiohttp import web

from tests.support.oauth import MicrosoftAccounts, connect, service_urls_variable, set_up
from tests.support.people import Clerk
from tests.support.processes import Hub, eventually
from tests.support.servers import Service

# What a worker does in a tool. An argument shortens the lease. Each line of input is a user and a number of calls.
_WORKER = """
import sys, django
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
django.setup()
from django.db import connection
from skillhub.accounts.models import User
from skillhub.connectors import grants
from skillhub.connectors.oauth import refreshing

def call(email):
    try:
        user = User.objects.get(email=email)
        return grants.request(user, "microsoft", ["Mail.Read"], "GET", "https://graph.microsoft.com/me").status
    except Exception as error:
        return type(error).__name__
    finally:
        connection.close()

if sys.argv[1:]:
    refreshing.LEASE = timedelta(seconds=float(sys.argv[1]))
for line in sys.stdin:
    email, count = line.split()
    print(*ThreadPoolExecutor(int(count)).map(call, [email] * int(count)), flush=True)
"""


class Worker:
    def __init__(self, hub, *arguments):
        environment = hub.environment | {"DJANGO_SETTINGS_MODULE": "skillhub.settings"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([sys.executable, "-c", _WORKER, *arguments], env=environment, **pipes)

    def start(self, person, count=1):
        print(person.email, count, file=self.process.stdin, flush=True)
        return self

    def results(self):
        return self.process.stdout.readline().split()

    def close(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="module", params=["embedded", "team"])
def instance(request, tmp_path_factory):
    team = request.getfixturevalue("team_services").new_environment() if request.param == "team" else {}
    with ExitStack() as stack:
        accounts, graph = (stack.enter_context(closing(each())) for each in (MicrosoftAccounts, Service))

        async def me(request):
            return web.Response(status=200 if accounts.scopes_of(request.headers["Authorization"]) else 401)

        graph.replies["/me"] = me
        urls = service_urls_variable(accounts.service_urls, {"https://graph.microsoft.com": graph.origin})
        hub = Hub(tmp_path_factory.mktemp("oauth"), team | {"SKILLHUB_SERVICE_URLS": urls})
        stack.callback(hub.stop)
        clerk = stack.enter_context(closing(Clerk(hub.start())))
        workers = [stack.enter_context(closing(Worker(hub))) for _ in range(2)]
        set_up(clerk.add(is_admin=True), accounts)
        yield clerk, accounts, graph, workers
        assert "Traceback" not in hub.log


@pytest.fixture
def stale(instance):
    """A user whose token Microsoft no longer takes, with a refresh token that is good only once."""
    clerk, accounts, graph, workers = instance
    accounts.reset()
    graph.received.clear()
    person = clerk.add()
    connect(person, accounts)
    accounts.expire_access_tokens()
    accounts.punishes_reuse = True
    return person, accounts, graph, workers


def test_six_calls_in_two_processes_make_one_refresh(stale):
    person, accounts, graph, workers = stale
    for refreshes in (1, 2):
        held = accounts.hold()
        for worker in workers:
            worker.start(person, 3)
        eventually(lambda: len(graph.received) == 6 and accounts.refreshes)
        time.sleep(0.3)  # Time for a second refresher to show itself.
        held.set()
        assert [worker.results() for worker in workers] == [["200"] * 3] * 2
        assert len(accounts.refreshes) == refreshes
        accounts.expire_access_tokens()
        graph.received.clear()


def test_a_dead_grant_is_found_out_once(stale):
    person, accounts, _, workers = stale
    accounts.revoke_all()
    assert [each.results() for each in [worker.start(person, 2) for worker in workers]] == [["NeedsConnection"] * 2] * 2
    assert len(accounts.refreshes) == 1


def test_another_process_takes_over_from_a_refresher_that_was_killed(stale):
    person, accounts, _, workers = stale
    accounts.hold()
    with closing(Worker(person.hub, "2").start(person)):
        eventually(lambda: accounts.refreshes)
        accounts.held = None
        workers[0].start(person)
    assert (workers[0].results(), len(accounts.refreshes)) == (["200"], 2)


def test_a_slow_refresh_holds_no_lock_and_does_not_undo_a_disconnect(stale):
    person, accounts, _, workers = stale
    held = accounts.hold()
    workers[0].start(person)
    eventually(lambda: accounts.refreshes)
    assert "Disconnected" in person.submit("/connections/microsoft/disconnect").text
    held.set()
    assert workers[0].results() == ["NeedsConnection"]


def test_a_late_refusal_of_the_old_token_does_not_end_a_reconnected_grant(stale):
    person, accounts, _, workers = stale
    accounts.revoke_all()
    held = accounts.hold()
    workers[0].start(person)
    eventually(lambda: accounts.refreshes)
    accounts.held = None
    connect(person, accounts)
    held.set()
    assert workers[0].results() == ["200"]
