import pytest

from skillhub.teams import actions, signals
from tests.apps.conftest import _instance, ada, join  # noqa: F401


@pytest.fixture
def team(ada):  # noqa: F811
    """Acme, which Ada owns."""
    return actions.create_team("Acme", actor=ada)


@pytest.fixture
def enrol(join, team):  # noqa: F811
    def enrol(name, role="member", *, accepted=True, **more):
        user = join(name, **more)
        actions.join(team, user, role, accepted=accepted)
        return user

    return enrol


@pytest.fixture
def sent():
    heard = []

    def hear(user, accepted="left", **_):
        heard.append((user.email.partition("@")[0], accepted))

    for signal in (signals.joined, signals.left):
        signal.connect(hear)
    yield heard
    for signal in (signals.joined, signals.left):
        signal.disconnect(hear)
