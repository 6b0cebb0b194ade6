import pytest
from django.core.cache import cache

from skillhub.feeds import packing
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.feeds.steps import Agent
from tests.sharing.conftest import member, team  # noqa: F401


@pytest.fixture(autouse=True)
def _nothing_spent():
    cache.clear()


@pytest.fixture
def agent(ada, team):  # noqa: F811
    return Agent(ada, team)


@pytest.fixture(autouse=True)
def _time_stands_still_for_packing(monkeypatch):
    """Or a busy machine would pack only part of a library in one request."""
    monkeypatch.setattr(packing, "monotonic", lambda: 0)
