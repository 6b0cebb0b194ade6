from contextlib import closing

import pytest

from skillhub.accounts import actions
from tests.apps.conftest import join  # noqa: F401
from tests.web.standins import Recorder, SearchEngines


@pytest.fixture
def user(db, join):  # noqa: F811
    actions.open_instance()
    return join("ada")


@pytest.fixture(scope="package")
def servers():
    with closing(Recorder()) as site, closing(Recorder()) as other_site, closing(SearchEngines()) as engines:
        yield site, other_site, engines


@pytest.fixture
def site(servers, settings):
    settings.INTERNAL_HOSTS = [each.host for each in servers[:2]]
    servers[0].reset()
    yield servers[0]
    servers[0].reset()


@pytest.fixture
def other_site(servers, site):
    servers[1].reset()
    return servers[1]


@pytest.fixture
def engines(servers, settings):
    settings.SERVICE_URLS = dict.fromkeys(("https://api.search.brave.com", "https://api.tavily.com"), servers[2].origin)
    servers[2].reset()
    return servers[2]
