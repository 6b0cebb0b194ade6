import uuid

import pytest

from skillhub.tools.access import all_tools
from skillhub.tools.base import ToolContext
from skillhub.tools.sandbox import machine
from tests.apps.conftest import ada, join  # noqa: F401
from tests.support.sandbox import need_bubblewrap


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def bubblewrap():
    need_bubblewrap()


@pytest.fixture
def probing_again():
    machine.probe.cache_clear()
    yield
    machine.probe.cache_clear()


@pytest.fixture
def named(ada):  # noqa: F811
    return lambda name: next(tool for tool in all_tools(ada) if tool.name == name)


@pytest.fixture
def use(ada, named):  # noqa: F811
    """Plans and runs a call, as a chat does."""

    def use(name, seconds=20, /, **arguments):
        tool = named(name)
        plan = tool.checked_plan(ada, arguments)
        return tool.run(ToolContext(uuid.uuid4(), seconds, ada), plan.arguments or arguments)

    return use
