from contextlib import closing

import pytest

from skillhub.accounts import actions as accounts
from skillhub.teams import actions as teams
from tests.apps.conftest import join  # noqa: F401
from tests.mcp.conftest import signals, start  # noqa: F401
from tests.web.standins import Recorder


@pytest.fixture
def people(db, join):  # noqa: F811
    accounts.open_instance()
    return join


@pytest.fixture
def ada(people):
    """The author, and the owner of the team."""
    return people("ada", is_admin=True)


@pytest.fixture
def team(ada):
    return teams.create_team("Acme", actor=ada)


@pytest.fixture
def bo(people, team):
    teams.join(team, bo := people("bo"), "member", accepted=True)
    return bo


@pytest.fixture(scope="package")
def recorders():
    with closing(Recorder()) as site, closing(Recorder()) as other_site:
        yield site, other_site


@pytest.fixture
def site(recorders, settings):
    settings.INTERNAL_HOSTS = [each.host for each in recorders]
    recorders[0].reset()
    return recorders[0]


@pytest.fixture
def other_site(recorders, site):
    recorders[1].reset()
    return recorders[1]
