"""The benchmark's own rows and requests, at two small sizes."""

import io
import zipfile
from collections import Counter
from dataclasses import fields

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from bench.everything import asks, crowd
from skillhub.chat.actions import create_chat
from skillhub.library.actions import create_skill
from skillhub.library.models import Enabled
from skillhub.people.export.everything import export
from tests.apps import conftest


def counts_at(rows, people, ids):
    found = {}
    with transaction.atomic():
        crowd.grow(ids, crowd.Size(**{each.name: rows for each in fields(crowd.Size)}))
        for ask in asks.every_ask(ids):
            is_chance = "?q=" in ask.label or "?tag=" in ask.label  # It may find nothing at one size.
            if ask.verb == "GET" and ask.who in people and not is_chance:
                for _ in range(2):  # The first may make a draft, or fill a cache.
                    with CaptureQueriesContext(connection) as queries:
                        assert people[ask.who].client.get(ask.address).status_code < 500, ask.label
                found[ask.label] = len(queries)
        transaction.set_rollback(True)
    return found


def queries_of(client, address):
    client.get(address)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(address).status_code == 200
    return [each["sql"] for each in queries]


def test_a_list_of_tools_asks_once_for_all_that_need_the_same():
    people, ids = asks.one_of_everything()
    for address in ("/tools", f"/drafts/{ids['draft_id']}"):
        asked = Counter(queries_of(people["owner"].client, address))
        assert max(asked.values()) <= 5, asked.most_common(1)
        assert asked.total() <= 45


def test_an_export_reads_short_chats_and_skills_in_batches():
    people, ids = asks.one_of_everything()
    crowd.grow(ids, crowd.Size(**{each.name: 3 for each in fields(crowd.Size)} | {"skills": 100, "chats": 100}))
    with CaptureQueriesContext(connection) as queries:
        names = zipfile.ZipFile(io.BytesIO(b"".join(export(people["owner"])))).namelist()
    assert sum(name.startswith(("chats/", "skills/")) for name in names) > 300
    assert len(queries) < 300


def test_switching_off_many_skills_unpins_them_with_one_look_at_the_chats():
    ada = conftest.joined("ada")
    skills = [create_skill(f"# Skill {number}\nBe plain.", actor=ada, enabled=True) for number in range(5)]
    chat = create_chat(actor=ada, pinned=skills[:3])
    with CaptureQueriesContext(connection) as queries:
        Enabled.objects.filter(skill__in=skills[1:]).delete()
    chat.refresh_from_db()
    assert chat.pinned == [skills[0].pk]
    assert sum('NOT ("chat_chat"."pinned"' in each["sql"] for each in queries) == 1


def test_no_page_or_list_makes_more_queries_for_more_rows():
    people, ids = asks.one_of_everything()
    few, more = counts_at(3, people, ids), counts_at(9, people, ids)
    assert len(few) > 200
    assert {label: (few[label], count) for label, count in more.items() if count > few[label]} == {}
