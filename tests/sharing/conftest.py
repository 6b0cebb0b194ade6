"""A team of three, inside this process: Ada owns it, Max maintains it and Bo is a member."""

import pytest

from skillhub.teams import actions as teams
from tests.apps.conftest import _instance, ada, join  # noqa: F401


@pytest.fixture
def team(ada):  # noqa: F811
    return teams.create_team("Acme", actor=ada)


@pytest.fixture
def member(team, join):  # noqa: F811
    def member(name, role="member", accepted=True):
        user = join(name)
        teams.join(team, user, role, accepted=accepted)
        return user

    return member


@pytest.fixture
def bo(member):
    return member("bo")


@pytest.fixture
def maxi(member):
    return member("max", "maintainer")
