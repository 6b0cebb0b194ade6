"""Tests inside this process, for what needs no running server: access, validation and the sweep."""

import pytest
from django.test import Client

from skillhub.accounts import actions as accounts
from skillhub.chat import actions as chats
from skillhub.chat import leases
from skillhub.library import actions as library
from skillhub.providers import Call, Reply
from skillhub.tools import actions as tools
from tests.support.people import CALENDAR
from tests.support.processes import PASSWORD


@pytest.fixture(autouse=True)
def _instance(db):
    accounts.open_instance()
    library.sync_built_in_skills()


@pytest.fixture
def join():
    return joined


def joined(name, **more):
    user = accounts.add_user(f"{name}@example.com", PASSWORD, **more)
    user.client = Client(headers={"Authorization": f"Bearer {accounts.create_token(user)}"})
    user.client.force_login(user)
    user.api = lambda method, path, body="": getattr(user.client, method)(
        f"/api/v1/{path}", body, content_type="application/json"
    )
    return user


@pytest.fixture
def ada(join):
    return join("ada")


@pytest.fixture
def call(ada):
    return waiting_call(ada)


def waiting_call(ada, url="https://diary.example/events"):
    """A call of Ada's that waits for her decision."""
    tools.create_tool(tools.Definition("create-event", url, method="POST"), actor=ada)
    library.create_skill(CALENDAR, actor=ada, enabled=True)
    chat = chats.create_chat(actor=ada)
    chats.send_message(chat, "/diary add")
    turn = leases.claim(chat.turns.get().pk, chat.pk)
    leases.finish_step(turn, Reply("", "", (Call("a", "create-event", "{}"),), {}, "", {}), "", [])
    return turn.calls.get()
