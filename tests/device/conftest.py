import json

import pytest

from skillhub.chat import actions as chats
from skillhub.library import access as library
from skillhub.library.actions import set_enabled
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.providers import Call
from tests.apps.conftest import _instance, ada, join  # noqa: F401
from tests.files.conftest import worker  # noqa: F401
from tests.support.planting import answer


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


@pytest.fixture
def propose(ada):  # noqa: F811
    """The call that a model proposes, with the built-in skill for that tool."""

    def propose(tool, *, permitted=True, **arguments):
        kind = Kind(tool.partition("-")[0])
        set_enabled(library.by_command(ada, kind), True, actor=ada)
        if permitted:
            permissions.grant(ada, kind)
        chats.send_message(chat := chats.create_chat(actor=ada), f"/{kind} now")
        return answer(chat, "", Call("a", tool, json.dumps(arguments))).calls.get()

    return propose
