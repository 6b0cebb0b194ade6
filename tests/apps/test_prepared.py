"""A prepared query gives what its QuerySet gives, whichever arguments it was first written for."""

import random
import uuid
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import Q, Value
from django.utils import timezone

from skillhub.chat import actions
from skillhub.chat.models import Chat, Turn
from skillhub.core.prepared import Text, insert, prepared, prepared_first, prepared_values, update


def turns(owner, chat_id, ids, since, text, replaced):
    wanted = Q(chat__owner=owner) | Q(chat=chat_id) | Q(pk__in=ids) | Q(text=text)
    rows = Turn.objects.filter(wanted, created_at__gte=since, replaced=replaced)
    return rows.select_related("chat__owner", "model").annotate(mark=Value(7))


def columns(row):
    return row and {name: value for name, value in vars(row).items() if name != "_state"}


def whole(turn):
    return columns(turn), columns(turn.chat), columns(turn.chat.owner), turn.model


@pytest.fixture
def rows(join):
    for user in map(join, ("ada", "bo", "cy")):
        for text in ("One", "100% 'two'"):
            actions.send_message(actions.create_chat(actor=user), text)
    return list(Turn.objects.select_related("chat__owner"))


def test_any_arguments_give_the_querysets_rows(rows, django_assert_num_queries):
    choose, every, first, sizes = random.Random(1).choice, prepared(turns), prepared_first(turns), set()
    odd_ids = [0, -1, 2**31 - 1001, 2**31, 2**62]
    for _ in range(150):
        ids = frozenset(choose([choose(rows).pk, choose(odd_ids)]) for _ in range(choose(range(4))))
        since = choose(rows).created_at + choose([timedelta(0), timedelta(days=-1)])
        text = choose([Text, str])(choose(["One", "100% 'two'", "%s"]))
        arguments = choose(rows).chat.owner, choose(rows).chat_id, ids, since, text, choose([False, False, True])
        expected = list(map(whole, turns(*arguments)))
        with django_assert_num_queries(1):
            assert list(map(whole, every(*arguments))) == expected
        assert first(*arguments) == turns(*arguments).first()
        sizes.add(len(expected))
    assert len(sizes) > 4


def test_the_sql_is_written_once_for_all_ids(rows):
    written = []

    @prepared_values
    def texts(chat_id):
        written.append(chat_id)
        return Turn.objects.filter(chat=chat_id).values_list("text")

    assert [texts(turn.chat_id) for turn in rows] == [[(turn.text,)] for turn in rows]
    assert len(written) == 1


def test_a_query_that_computes_with_an_id_is_refused():
    with pytest.raises(TypeError, match="does not hand each id"):
        prepared(lambda pk: Turn.objects.filter(pk=pk + 1))(5)


def test_an_update_writes_what_django_reads_and_only_where_all_conditions_hold(rows):
    turn, lease, now = rows[0], uuid.uuid4(), timezone.now()
    changes = {"lease": lease, "due_at": now, "skills": [{"name": "é"}], "draft": "%s'", "model": None}
    assert not update(Turn, changes, id=turn.pk, replaced=True)
    assert update(Turn, changes, id=turn.pk, replaced=False)
    assert Turn.objects.values(*changes).get(lease=lease) == changes

    assert update(Chat, {"owner": rows[-1].chat.owner}, id=turn.chat_id)
    assert Chat.objects.filter(owner=rows[-1].chat.owner).count() == 3


@pytest.mark.parametrize("is_old_sqlite", [False, True])
def test_an_insert_writes_what_django_reads(rows, monkeypatch, is_old_sqlite):
    if is_old_sqlite and connection.vendor == "sqlite":
        monkeypatch.setattr(connection.features, "can_return_columns_from_insert", False)
    turn = Turn(chat=rows[0].chat, text="%s'", skills=[{"name": "é"}], lease=uuid.uuid4(), state="ended", revision=9)
    assert columns(insert(turn)) == columns(Turn.objects.get(revision=9))


def test_a_query_that_can_match_nothing_gives_no_rows(rows):
    def among(ids):
        return Turn.objects.filter(pk__in=ids)

    assert prepared(among)(frozenset()) == prepared_values(among)(frozenset()) == []
    assert prepared_first(lambda pk: Turn.objects.filter(pk=pk))(2**70) is None


def test_a_query_that_reads_more_of_a_row_than_its_id_fails(rows):
    with pytest.raises(Chat.DoesNotExist):
        prepared(lambda chat: Turn.objects.filter(chat=chat, text=chat.title))(rows[0].chat)
