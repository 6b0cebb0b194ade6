import csv
import io
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from asgiref.sync import async_to_sync
from django.core.exceptions import ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext

import skillhub
from skillhub.accounts.models import User
from skillhub.audit.models import Event
from skillhub.chat import actions as chats
from skillhub.chat import consumer
from skillhub.chat.models import Chat
from skillhub.library.models import Draft
from skillhub.metering import limits
from skillhub.metering.meter import Count, add_use, counts_of
from skillhub.metering.models import Limit, Purpose
from skillhub.providers import Prompt, UserMessage
from tests.support.planting import answer


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=datetime(2024, 2, 28, 23, 30, tzinfo=UTC))
    monkeypatch.setattr("django.utils.timezone.now", lambda: clock.now)
    return clock


def spend(user, tokens, model="gpt", estimated=False):
    add_use(user.pk, model, Purpose.CHAT, Count(tokens - 1), Count(1, estimated))


@pytest.mark.parametrize(
    ("usage", "read", "wrote"),
    [
        ({"prompt_tokens": 9, "completion_tokens": 7}, Count(9), Count(7)),
        ({"prompt_tokens": 9, "completion_tokens": 7, "total_tokens": 50}, Count(9), Count(41)),
        ({"completion_tokens": 7, "total_tokens": 50}, Count(110, True), Count(7)),
        ({}, Count(110, True), Count(11, True)),
        ({"prompt_tokens": 0, "completion_tokens": -3}, Count(110, True), Count(11, True)),
        ({"prompt_tokens": 10**30, "completion_tokens": "7"}, Count(110, True), Count(11, True)),
    ],
)
def test_the_providers_count_is_used_where_it_can_be_believed(usage, read, wrote):
    prompt = Prompt("", [UserMessage("x" * 300)])
    assert counts_of(usage, prompt, SimpleNamespace(size_in_bytes=31)) == (read, wrote)


def test_a_persons_own_limit_wins_over_the_default(ada, root):
    spend(ada, 100)
    assert limits.objection(ada) == ""
    limits.set_limit(None, 100, "day", actor=root)
    assert (bool(limits.objection(ada)), limits.objection(root)) == (True, "")
    for tokens, refused in ((101, False), (None, False), (0, True)):
        limits.set_limit(ada, tokens, "day", actor=root)
        assert bool(limits.objection(ada)) == refused
    limits.follow_default(ada, actor=root)
    assert limits.standing_of(ada).tokens == 100
    told = Event.objects.filter(action="token_limit_set").order_by("pk").values_list("what", flat=True)
    assert (told.first(), told.last()) == ("Default: 100 tokens a day", "ada@example.com: the default")


@pytest.mark.parametrize(("period", "day"), [("day", "29 Feb"), ("month", "1 Mar")])
def test_the_refusal_names_the_moment_at_which_it_ends(ada, root, clock, period, day):
    ada.time_zone = "Asia/Shanghai"
    limits.set_limit(ada, 5000, period, actor=root)
    spend(ada, 5000)
    assert f"5,000 tokens for the {period}. The limit resets on {day} at 08:00 (Asia/Shanghai)" in limits.objection(ada)
    clock.now = (resets_at := limits.standing_of(ada).resets_at) - datetime.resolution
    assert limits.objection(ada)
    clock.now = resets_at
    assert limits.objection(ada) == ""


def test_at_the_limit_nothing_starts_and_nothing_changes(ada, root):
    chats.send_message(chat := chats.create_chat(actor=ada), "Hello")
    turn = answer(chat, "Hi")
    limits.set_limit(ada, 10, "day", actor=root)
    spend(ada, 10)
    first = consumer.Request(action="send", id=uuid4(), text="New")
    for attempt in (
        lambda: chats.send_message(chat, "More"),
        lambda: chats.edit_message(turn, "Other"),
        lambda: chats.retry(turn),
        lambda: consumer.carry_out(first, uuid4(), ada),
    ):
        with pytest.raises(ValidationError, match="You have used your 10 tokens"):
            attempt()
    page = ada.client.post("/skills/start", {"text": "What I typed"}).text
    assert ("You have used your 10 tokens" in page, "What I typed" in page) == (True, True)
    assert (Chat.objects.count(), Draft.objects.count()) == (1, 0)
    assert list(chat.turns.values_list("text", "replaced")) == [("Hello", False)]


@pytest.mark.parametrize(
    ("kind", "typed", "saved"),
    [
        *[("day", text, 1_500_000) for text in ("1500000", " 1,500,000", "1.500.000", "1 500 000", "１５０００００")],
        *[("day", text, "whole number") for text in ("", "1.5", "-1", "1,500.000", "2e6", "1M")],
        ("month", "9" * 25, "from 0 to"),
        ("none", "500", "for this number"),
    ],
)
def test_a_limit_as_people_type_it(ada, root, kind, typed, saved):
    page = root.client.post(f"/admin/usage/people/{ada.pk}", {"kind": kind, "tokens": typed})
    if isinstance(saved, int):
        assert limits.standing_of(ada).tokens == saved
    else:
        assert (saved in page.text, typed in page.text, Limit.objects.count()) == (True, True, 0)


def test_people_see_their_own_use_and_administrators_everyones(ada, root, clock):
    spend(ada, 1200, "<b>small</b>", estimated=True)
    spend(root, 7000, "large")
    mine, everyones = ada.client.get("/account/usage").text, root.client.get("/admin/usage").text
    assert ("&lt;b&gt;small" in mine, "≈" in mine, "large<" in mine) == (True, True, False)
    assert ("8,200 tokens" in everyones, "ada@example.com" in everyones) == (True, True)
    assert "1,200 tokens this month" in ada.client.get("/account").text
    assert [each["model"] for each in ada.api("get", "usage").json()["items"]] == ["<b>small</b>"]
    first = root.api("get", "admin/usage?limit=1").json()
    rest = root.api("get", f"admin/usage?limit=1&after={first['after']}").json()
    assert (rest["items"][0]["person"], rest["after"]) == ("root@example.com", None)
    assert root.api("get", "admin/usage?since=2024-03-01").status_code == 422
    assert "No model was used" in ada.client.get("/account/usage?month=2024-01").text
    for month in ("0001-01", "9999-12", "soon", "\0"):
        assert ada.client.get("/account/usage", {"month": month}).status_code == 200


def test_the_api_sets_lists_and_takes_away_limits(ada, root):
    assert root.api("put", "admin/usage/limits", {"tokens": 9, "period": "day"}).status_code == 204
    root.api("put", "admin/usage/limits", {"email": "Ada@example.com", "tokens": None})
    assert [each["email"] for each in root.api("get", "admin/usage/limits").json()] == [None, ada.email]
    for body in ({"tokens": -1}, {"tokens": 10**30}, {"tokens": True}, {}, {"tokens": 1, "period": "year"}):
        assert root.api("put", "admin/usage/limits", body).status_code == 422
    assert root.api("put", "admin/usage/limits", {"email": "", "tokens": 1}).status_code == 404
    root.api("delete", f"admin/usage/limits?email={ada.email}")
    assert ada.api("get", "usage").json()["standing"]["tokens"] == 9


def test_a_spreadsheet_reads_names_as_text_and_counts_as_numbers(ada, root):
    spend(ada, 30, "=1+1")
    spend(ada, 12, "=1+1")

    @async_to_sync
    async def whole(reply):
        return b"".join([piece async for piece in reply]).decode("utf-8-sig")

    rows = list(csv.reader(io.StringIO(whole(root.client.get("/admin/usage?csv"))), quoting=csv.QUOTE_NONNUMERIC))
    assert rows[1:] == [["2024-02-28", "ada@example.com", "'=1+1", "chat", 2, 40, 2, 0]]


def test_the_page_takes_as_many_queries_for_a_crowd(root):
    limits.set_limit(None, 5, "day", actor=root)

    def queries(people):
        for _ in range(people):
            spend(User.objects.create(email=f"{uuid4()}@example.com"), 5)
        with CaptureQueriesContext(connection) as made:
            assert "At the limit" in root.client.get("/admin/usage").text
        return len(made)

    assert queries(1) == queries(60)


def test_no_other_module_asks_a_model_past_the_meter():
    package = Path(skillhub.__file__).parent
    asking = [path.relative_to(package) for path in package.rglob("*.py") if "client.complete(" in path.read_text()]
    assert list(map(str, asking)) == ["metering/meter.py"]
