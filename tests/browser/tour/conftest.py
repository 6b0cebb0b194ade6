from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from tests.browser.tour.furnishing import furnish
from tests.support.graph import Graph
from tests.support.mcp_server import Tracker
from tests.support.oauth import MicrosoftAccounts, service_urls_variable
from tests.support.people import Clerk
from tests.support.processes import Hub
from tests.support.servers import ScriptedModel, Service
from tests.support.sources import Host


def furnished(folder, stack):
    kinds = ScriptedModel, Service, Tracker, Host, MicrosoftAccounts
    model, service, tracker, host, microsoft = (stack.enter_context(closing(kind())) for kind in kinds)
    graph = stack.enter_context(closing(Graph(microsoft)))
    host.reset(folder / "git")
    environment = {
        "SKILLHUB_MODEL_URL": model.url,
        "SKILLHUB_INTERNAL_HOSTS": "127.0.0.1",
        "SKILLHUB_SERVICE_URLS": service_urls_variable(microsoft.service_urls, graph.service_urls),
    }
    stack.callback((hub := Hub(folder, environment)).stop)
    clerk = stack.enter_context(closing(Clerk(hub.start())))
    ada, bo = clerk.add(is_admin=True), clerk.add()
    ids = furnish(ada, bo, model, service, tracker, host, microsoft)
    return SimpleNamespace(hub=hub, ada=ada, newcomer=clerk.add(), ids=ids)


@pytest.fixture(scope="module")
def instance(tmp_path_factory):
    with ExitStack() as stack:
        yield (instance := furnished(tmp_path_factory.mktemp("tour"), stack))
    assert "Traceback" not in instance.hub.log
