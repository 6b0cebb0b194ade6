from contextlib import ExitStack, closing

import pytest

from tests.support import confined
from tests.support.people import Clerk
from tests.support.processes import Hub


@pytest.fixture(scope="module")
def capped_hubs(request, tmp_path_factory, environment):
    """Instances under a memory cap, with the module's SETTINGS. Each stays up for the module."""
    running = {}
    with ExitStack() as stack:

        def of_mode(mode):
            if mode not in running:
                team = request.getfixturevalue("team_services").new_environment() if mode == "team" else {}
                settings = environment | team | getattr(request.module, "SETTINGS", {})
                hub = Hub(tmp_path_factory.mktemp(mode), settings, command=confined.COMMAND)
                stack.callback(hub.stop)
                running[mode] = stack.enter_context(closing(Clerk(hub.start())))
            return running[mode]

        yield of_mode


@pytest.fixture
def hubs(capped_hubs):
    return capped_hubs
