import gc
from contextlib import ExitStack, closing

import pytest

from skillhub.library import shelves
from tests.support.people import Clerk
from tests.support.processes import MODE, Hub, TeamServices, eventually
from tests.support.radicale import DavUser, Radicale
from tests.support.servers import ScriptedModel, Service


@pytest.fixture(autouse=True)
def _nothing_indexed():
    """A rolled-back test gives its ids to the next."""
    shelves.forget()


def pytest_collection_modifyitems(config, items):
    """A test that is about one mode says so in its `mode` parameter."""
    of_the_other = {"embedded", "team"} - {MODE}
    others = {item for item in items if hasattr(item, "callspec") and item.callspec.params.get("mode") in of_the_other}
    config.hook.pytest_deselected(items=list(others))
    items[:] = [item for item in items if item not in others]


def pytest_collection_finish():
    """Otherwise each full collection walks all the tests and modules, and its pause can pass for a silent server."""
    gc.freeze()


@pytest.fixture(scope="session")
def outside():
    with closing(ScriptedModel()) as model, closing(Service()) as service, closing(Service()) as elsewhere:
        yield model, service, elsewhere


@pytest.fixture
def model(outside):
    model = outside[0]
    model.reset()
    yield model
    assert model.objections == []
    model.reset()


@pytest.fixture
def service(outside):
    outside[1].reset()
    yield outside[1]
    outside[1].reset()


@pytest.fixture
def elsewhere(outside):
    """A second service, on another origin."""
    outside[2].reset()
    return outside[2]


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    with closing(Radicale(tmp_path_factory.mktemp("radicale"))) as server:
        yield server


@pytest.fixture
def dav(radicale, settings):
    """A new account on a real CalDAV and CardDAV server, which this process may reach."""
    settings.INTERNAL_HOSTS = [*settings.INTERNAL_HOSTS, radicale.host]
    return DavUser(radicale)


@pytest.fixture(scope="session")
def team_services():
    with closing(TeamServices()) as services:
        yield services


@pytest.fixture(scope="session")
def environment(outside, radicale):
    model, *services = outside
    hosts = ",".join(each.host for each in (*services, radicale))
    return {"SKILLHUB_MODEL_URL": model.url, "SKILLHUB_INTERNAL_HOSTS": hosts}


@pytest.fixture(scope="session")
def hubs(request, tmp_path_factory, environment):
    """Gives the shared instance of a mode and its clerk, starting them on first use."""
    running = {}
    with ExitStack() as stack:

        def of_mode(mode):
            if mode not in running:
                team = request.getfixturevalue("team_services").new_environment() if mode == "team" else {}
                hub = Hub(tmp_path_factory.mktemp(mode), environment | team)
                stack.callback(hub.stop)
                running[mode] = stack.enter_context(closing(Clerk(hub.start())))
            return running[mode]

        yield of_mode


@pytest.fixture
def mode():
    return MODE


@pytest.fixture
def clerk(hubs, mode, outside):
    clerk = hubs(mode)
    logged = len(clerk.hub.log)
    yield clerk
    # A turn that is left running would take the replies that the next test scripts.
    for server in outside:
        server.open_gates()
    eventually(clerk.hub.is_at_rest, seconds=60)
    assert "Traceback" not in clerk.hub.log[logged:]


@pytest.fixture
def ada(clerk, model, service):
    """A new user with one skill, Diary, whose tools reach `service`."""
    return clerk.add().add_diary(service)


@pytest.fixture
def new_hub(request, tmp_path, mode):
    """Gives an instance for this test alone, not yet started."""
    with ExitStack() as stack:

        def make(environment=(), **options):
            team = request.getfixturevalue("team_services").new_environment() if mode == "team" else {}
            hub = Hub(tmp_path, team | dict(environment), **options)
            stack.callback(hub.stop)
            return hub

        yield make
