import errno
import sqlite3
import uuid
from datetime import timedelta

import psycopg
import pytest
from django.db import IntegrityError, InterfaceError, OperationalError
from django.utils import timezone

from skillhub.chat import actions, leases
from skillhub.chat.models import Turn
from skillhub.chat.sweep import sweep
from skillhub.core.outages import DISK_FULL, NO_DATABASE, cause


def wrapped(original, kind=OperationalError):
    error = kind(str(original))
    error.__cause__ = original
    return error


def from_sqlite(*statements):
    database = sqlite3.connect(":memory:")
    with pytest.raises(sqlite3.Error) as raised:
        database.executescript(";".join(statements))
    database.close()
    return wrapped(raised.value)


FULL = from_sqlite("PRAGMA max_page_count=1", "CREATE TABLE t(a)")
CASES = {
    "SQLite is full": (FULL, DISK_FULL),
    "SQLite cannot write": (from_sqlite("PRAGMA query_only=ON", "CREATE TABLE t(a)"), NO_DATABASE),
    "a wrong query": (from_sqlite("SELECT * FROM nothing_at_all"), ""),
    "PostgreSQL is full": (wrapped(psycopg.errors.DiskFull()), DISK_FULL),
    "PostgreSQL stops": (wrapped(psycopg.errors.AdminShutdown()), NO_DATABASE),
    "PostgreSQL is gone": (wrapped(psycopg.OperationalError()), NO_DATABASE),
    "a closed connection": (wrapped(psycopg.InterfaceError(), InterfaceError), NO_DATABASE),
    "a duplicate": (wrapped(psycopg.errors.UniqueViolation(), IntegrityError), ""),
    "a file does not fit": (OSError(errno.ENOSPC, "No space left on device"), DISK_FULL),
    "a missing file": (FileNotFoundError(errno.ENOENT, "No such file"), ""),
    "a bug": (KeyError("x"), ""),
}


@pytest.mark.parametrize(("error", "expected"), CASES.values(), ids=list(CASES))
def test_only_an_outage_is_called_one(error, expected):
    assert cause(error) == expected


def fail_with(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize("where", ["skillhub.chat.access.own_chats", "django.contrib.auth.get_user"])
def test_a_page_and_a_button_name_the_cause_whether_a_view_or_middleware_met_it(ada, monkeypatch, where):
    chat, ada.client.raise_request_exception = actions.create_chat(actor=ada), False
    monkeypatch.setattr(where, fail_with(FULL))
    page = ada.client.get(f"/chats/{chat.pk}", headers={"Accept": "text/html,*/*;q=0.8"})
    assert (page.status_code, f"<p>{DISK_FULL}</p>" in page.text) == (503, True)
    button = ada.client.post(f"/chats/{chat.pk}/stop", headers={"Accept": "*/*", "HX-Request": "true"})
    assert (button.status_code, button.json()) == (503, {"detail": DISK_FULL})


def test_a_bug_is_still_a_500(ada, monkeypatch):
    ada.client.raise_request_exception = False
    monkeypatch.setattr(actions, "create_chat", fail_with(KeyError("x")))
    assert ada.api("post", "chats", {}).status_code == 500


def test_a_process_does_not_interrupt_a_turn_that_it_is_running(ada):
    actions.send_message(actions.create_chat(actor=ada), "Hi")
    turn = leases.claim(Turn.objects.get().pk, uuid.uuid4())
    Turn.objects.update(due_at=timezone.now() - timedelta(minutes=1))
    sweep([turn.lease])
    assert Turn.objects.get().state == "leased"
    sweep()
    assert Turn.objects.get().outcome == "interrupted"
