from datetime import datetime

import pytest
from django.utils import timezone

from skillhub.shortcuts import actions
from skillhub.shortcuts.schedules import Schedule
from tests.apps.conftest import _instance, ada, join  # noqa: F401


@pytest.fixture
def clock(monkeypatch):
    """Sets the time, in UTC. It starts on a Monday."""

    def set_to(moment):
        monkeypatch.setattr(timezone, "now", lambda: datetime.fromisoformat(f"{moment}Z"))

    set_to("2020-03-02T08:00")
    return set_to


@pytest.fixture
def make(ada):  # noqa: F811
    def make(prompt="Brief me", name="Brief", schedule=None, **more):
        definition = actions.Definition(name, prompt, schedule=schedule and Schedule(**schedule), **more)
        return actions.create_shortcut(definition, actor=ada)

    return make
