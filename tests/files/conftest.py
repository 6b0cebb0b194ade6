import uuid

import pytest

from skillhub.files import reading, workspace
from skillhub.tools.base import ToolContext
from skillhub.tools.workspace import TOOLS
from tests.apps.conftest import _instance, ada, join  # noqa: F401


@pytest.fixture
def worker(monkeypatch):
    """Each message is delivered at once, in this thread."""
    monkeypatch.setattr(reading, "enqueue_on_commit", lambda *_: reading.work())


@pytest.fixture
def text_of(ada, worker):  # noqa: F811
    return lambda data: reading.text_of(workspace.save(ada, "sample", data), 60)


@pytest.fixture
def plan(ada):  # noqa: F811
    return lambda name, /, **arguments: _tool(name).checked_plan(ada, arguments)


@pytest.fixture
def run(ada, plan, worker):  # noqa: F811
    """Plans a call and runs what was planned, as a chat does."""

    def run(name, /, **arguments):
        planned = plan(name, **arguments).arguments or arguments
        return _tool(name).run(ToolContext(uuid.uuid4(), _tool(name).seconds, ada), planned)

    return run


def _tool(name):
    return next(tool for tool in TOOLS if tool.name == name)
