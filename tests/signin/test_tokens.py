import re
import uuid

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from skillhub.accounts import actions
from skillhub.accounts.scopes import SCOPES
from skillhub.api.root import api, scopes_for
from tests.signin.steps import events, later

# What each scope opens, apart from the table in api/root.py. `#` stands for an id.
READS = """
    GET skills, GET skills/#, GET skills/deleted, GET skills/export, GET skills/imports/#, GET skills/#/export,
    GET skills/#/upstream, GET skills/#/usage, GET skills/#/versions, GET skills/#/versions/#,
    GET skills/#/versions/#/diff, GET skills/#/versions/#/file, GET library, GET library/#,
    GET agents, GET agents/#,
    GET skills/#/tests, GET skills/#/tests/runs, GET test-runs/#, GET test-runs/#/cases/#, GET proposals/#/behaviour,
    GET proposals, GET proposals/#, GET proposals/#/comments, GET proposals/#/file
"""
SHORTCUTS = "GET shortcuts, GET shortcuts/#, GET shortcuts/#/runs, GET shortcuts/#/runs/#, POST shortcuts/#/runs"
OPENS = {
    "skills:read": READS,
    "skills:write": f"""{READS},
        POST skills, PUT skills/#, DELETE skills/#, PUT skills/#/enabled, POST skills/#/restore, POST skills/#/upstream,
        POST skills/#/versions/#/restore, POST skills/imports, DELETE skills/imports/#, POST skills/imports/#/confirm,
        POST skills/#/tests/runs, POST test-runs/#/cancel, POST proposals/#/behaviour,
        POST agents, PUT agents/#, DELETE agents/#, POST agents/#/restore,
        POST library/#/fork, PUT library/#/subscription, POST library/#/subscription/accept, POST teams/#/proposals,
        POST teams/#/proposals/for/#, POST teams/#/proposals/preview, POST proposals/#/close, POST proposals/#/comments
    """,
    "review": f"""{READS},
        POST proposals/#/decision, POST proposals/#/close, POST proposals/#/comments, POST proposals/#/behaviour,
        PATCH library/#, POST library/#/versions/#/restore
    """,
    "shortcuts": SHORTCUTS,
    "chats": f"""{SHORTCUTS},
        POST shortcuts, PUT shortcuts/#, PUT shortcuts/#/paused, DELETE shortcuts/#, POST shortcuts/#/restore,
        GET chats/search, GET chats/#/export, GET chats/#/settings, PATCH chats/#/settings, GET projects,
        POST projects, GET projects/#, PATCH projects/#, DELETE projects/#, POST projects/#/restore,
        GET projects/#/chats,
        GET models, POST chats, GET chats/#, POST chats/#/messages, POST chats/#/stop, POST calls/#/decision,
        GET permissions
    """,
    "tools": "GET tools, POST tools, GET tools/#, PUT tools/#, DELETE tools/#",
    "teams": """
        GET teams, POST teams, GET teams/#, PUT teams/#, DELETE teams/#, GET teams/#/members, POST teams/#/members,
        PUT teams/#/members/#, DELETE teams/#/members/#, POST teams/#/members/accept, POST teams/#/members/leave,
        GET teams/#/blocks, POST teams/#/blocks, DELETE teams/#/blocks/#,
        GET notifications, POST notifications/read, POST notifications/#/read
    """,
    "health": """
        GET health, DELETE health, GET health/days, POST health/upload,
        GET health/imports, GET health/imports/#, DELETE health/imports/#
    """,
    "audit": "GET audit",
    "usage": "GET usage, GET admin/usage, GET admin/usage/limits",
    "metrics": "GET admin/status",
}


def ask(token, method="GET", path="skills"):
    return Client().generic(method, f"/api/v1/{path}", headers={"Authorization": f"Bearer {token}"})


def requests():
    """Every route of the API: its name, its method and a path to it."""
    for route, operations in api.get_openapi_schema()["paths"].items():
        route = route.removeprefix("/api/v1/")
        path = re.sub(
            r"{.*?}",
            "987654",
            re.sub(r"{(test_run|shortcut|chat|call|import|health_import)_id}", str(uuid.uuid4()), route),
        )
        for method in map(str.upper, operations):
            yield f"{method} {re.sub(r'{.*?}', '#', route)}", method, path


def opened_by(token):
    replies = {name: ask(token, method, path) for name, method, path in requests()}
    assert {reply.status_code for reply in replies.values()}.isdisjoint({401, 405})
    return {name for name, reply in replies.items() if reply.streaming or b"with the scope" not in reply.content}


@pytest.mark.parametrize("scope", SCOPES)
def test_each_route_against_each_scope(ada, scope):
    """A new route fails this until it is listed above, unless it needs `*`."""
    expected = {name for name, *_ in requests()}
    if scope != "*":
        expected &= {name.strip() for name in OPENS[scope].split(",")}
    assert opened_by(actions.create_token(ada, scopes=[scope])) == expected


@pytest.mark.parametrize(
    "request_line",
    [
        "POST tokens",
        "POST skillsets",
        "POST feeds",
        "POST teams/1/feeds",
        "POST teams/1/invitations",
        "POST invitations/redeem",
        "PUT teams/1/slots/a/team",
        "POST teams/1/mirrors",
        "POST models",
        "DELETE audit",
    ],
)
def test_what_is_unlisted_or_makes_a_credential_needs_everything(request_line):
    assert scopes_for(*request_line.split()) == ["*"]


def test_a_token_opens_no_page_so_it_cannot_make_a_wider_one(ada):
    headers = {"Authorization": f"Bearer {actions.create_token(ada, scopes=['chats'])}"}
    assert Client().post("/account/tokens", {"scopes": "*"}, headers=headers).status_code == 302
    assert ada.tokens.get().scopes == "chats"


def test_a_token_is_shown_once_and_works_until_it_expires_or_is_revoked(ada):
    assert "Tick at least one" in ada.client.post("/account/tokens", {"name": "CI"}).text
    page = ada.client.post("/account/tokens", {"name": "CI", "scopes": ["chats", "skills:read"], "days": 7}).text
    token, row = re.search(r"skh_\w+", page)[0], ada.tokens.get()
    assert token not in ada.client.get("/account").text + str(ada.tokens.values())
    with later(days=6):
        assert (ask(token).status_code, ask(token, path="models").status_code) == (200, 200)
    with later(days=7):
        assert (ask(token).status_code, "Expired" in ada.client.get("/account").text) == (401, True)
    ada.client.post(f"/account/tokens/{row.pk}/revoke")
    assert ask(token).status_code == 401
    assert events(ada) == [("created", f"CI skh_…{token[-4:]} (skills:read chats)"), ("revoked", str(row))]


def test_the_last_use_is_written_at_most_once_a_minute(ada):
    token = actions.create_token(ada)

    def writes(seconds):
        with later(seconds=seconds), CaptureQueriesContext(connection) as queries:
            ask(token)
            return sum("last_used_at" in each["sql"] for each in queries if each["sql"].startswith("UPDATE"))

    assert [writes(seconds) for seconds in (0, 1, 30, 90, 91)] == [1, 0, 0, 1, 0]
