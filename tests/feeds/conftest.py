import pytest
from django.core.cache import cache

from skillhub.feeds import packing
from skillhub.teams import actions as teams
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.feeds.steps import Agent


@pytest.fixture(autouse=True)
def _nothing_spent():
    cache.clear()


@pytest.fixture
def team(ada):  # noqa: F811
    return teams.create_team("Acme", actor=ada)


@pytest.fixture
def member(join, team):  # noqa: F811
    def member(name, role="member"):
        teams.join(team, user := join(name), role, accepted=True)
        return user

    return member


@pytest.fixture
def agent(ada, team):  # noqa: F811
    return Agent(ada, team)


@pytest.fixture(autouse=True)
def _time_stands_still_for_packing(monkeypatch):
    """Or a busy machine would pack only part of a library in one request."""
    monkeypatch.setattr(packing, "monotonic", lambda: 0)
