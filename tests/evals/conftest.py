import json

import pytest

from skillhub.connectors.models import ChatModel
from skillhub.evals import actions, tasks
from skillhub.evals.models import Result, Run
from skillhub.library import actions as library
from skillhub.tools import actions as tools
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.support.people import EVENT

DIARY = """---
name: Diary
description: Creates calendar events and lists the schedule.
requires-time-anchor: true
allowed-tools: [create-event, list-events, http_fetch, ask_user]
---
List the events before you answer a question about the schedule.
"""


def cases_file(*cases):
    return {
        "evals/evals.json": json.dumps({"evals": [{"id": at, **each} for at, each in enumerate(cases, 1)]}).encode()
    }


def finish():
    """Does what a worker would, and gives the newest run."""
    for run in Run.objects.filter(state="queued").order_by("created_at"):
        tasks.run_tests(str(run.pk))
    return Run.objects.first()


def results(run):
    return list(Result.objects.filter(item__run=run).order_by("item__number", "side", "repeat"))


@pytest.fixture
def chat_model(model):
    return ChatModel.objects.create(name="scripted", url=model.url)


@pytest.fixture
def diary(ada, service, chat_model, settings):  # noqa: F811
    """Gives Ada's skill with these cases. Its tools would reach `service`."""
    settings.INTERNAL_HOSTS = [service.host]
    tools.create_tool(
        tools.Definition("create-event", f"{service.origin}/e", method="POST", parameters=EVENT), actor=ada
    )
    tools.create_tool(tools.Definition("list-events", f"{service.origin}/list", method="GET"), actor=ada)
    return lambda *cases, text=DIARY, files={}: library.create_skill(text, files=cases_file(*cases) | files, actor=ada)


@pytest.fixture
def play(ada, diary):  # noqa: F811
    """Runs one case of the diary, and gives its result."""

    def play(text=DIARY, bundled=None, **case):
        actions.start(diary({"prompt": "Book the dentist", **case}, text=text, files=bundled or {}).version, actor=ada)
        run = finish()
        assert (run.state, run.problem, run.broken) == ("done", "", [])
        return results(run)[-1]

    return play
