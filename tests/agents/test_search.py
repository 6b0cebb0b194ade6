import json

import pytest
from asgiref.sync import async_to_sync
from django.db import connection

from skillhub.chat import actions as chats
from skillhub.chat import indexing, search
from skillhub.chat.models import Chat, Turn
from tests.agents.steps import answer, send


def talk(user, *texts):
    chat = chats.create_chat(actor=user)
    for question, reply in zip(texts[::2], texts[1::2], strict=True):
        answer(send(chat, question), reply)
    return chat


def found(user, query, **paging):
    hits = search.find(user, query, **paging).hits
    return [(hit.where, "".join(f"[{text}]" if match else text for text, match in hit.snippet)) for hit in hits]


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("LISB", [("title", "[Lisb]on"), ("user", "[Lisb]on")]),
        ("tram ticket", [("assistant", "Buy a [tram] [ticket].")]),
        ("会议记录", [("user", "帮忙整理今天的[会议记录]")]),
        ("议", [("user", "帮忙整理今天的会[议]记录")]),
        ("café", [("assistant", "好的，[Café]见")]),
        ("tram 会议", []),
        ("ram", []),
        ('"tram" \' \0 *:&', [("assistant", "Buy a [tram] ticket.")]),
        ("§ ( ", []),
    ],
)
def test_what_a_query_finds(ada, join, query, hits):
    for user in (join("eve"), ada):
        talk(user, "Lisbon", "Buy a tram ticket.", "帮忙整理今天的会议记录", "好的，Café见")
    assert found(ada, query) == hits


def test_a_snippet_is_cut_around_the_match_and_stays_text(ada):
    talk(ada, "Hi", f"{'before ' * 100}<script>needle</script> {'after ' * 100}")
    ((_, text),) = found(ada, "needle")
    assert text.startswith("…before")
    assert len(text) < 210
    assert "&lt;script&gt;<mark>needle</mark>" in ada.client.get("/chats/search?q=needle").text


def test_pages_of_results_miss_and_repeat_nothing(ada):
    for number in range(3):
        talk(ada, f"apple {number}", "Yes")
    whole = found(ada, "apple")
    assert [text for _, text in whole] == ["[apple] 2", "[apple] 1", "[apple] 0"] * 2
    assert [hit for offset in (0, 2, 4, 6) for hit in found(ada, "apple", offset=offset, limit=2)] == whole
    assert [ada.api("get", f"chats/search?q=apple&limit={limit}").json()["more"] for limit in (5, 6)] == [True, False]


def indexed(word):
    with connection.cursor() as cursor:
        cursor.execute(search._FIND[connection.vendor], [word])
        return bool(cursor.fetchall())


def test_the_index_follows_edits_renames_and_deletions(ada):
    chat = talk(ada, "Hello", "Hi", "zebra", "stripes")
    assert len(found(ada, "zebra stripes")) == 1
    chats.edit_message(chat.turns.last(), "giraffe")
    chats.rename(chat, "Safari")
    assert (found(ada, "safari"), indexed("zebra"), indexed("giraffe")) == ([("title", "[Safari]")], False, True)
    chats.delete_chat(chat)
    assert not indexed("giraffe")
    assert (found(ada, "giraffe"), indexed("safari")) == ([], False)
    chats.restore_chat(chat)
    assert len(found(ada, "hello") + found(ada, "giraffe")) == 2
    Chat.objects.all().delete()
    assert not indexed("giraffe")


def test_a_backlog_is_read_newest_first_and_says_so(ada, monkeypatch):
    monkeypatch.setattr(indexing, "CHATS_AT_ONCE", 1)
    talk(ada, "older", "a"), talk(ada, "newer", "b")
    assert (indexing.catch_up(ada, seconds=-1), indexed("newer"), indexed("older")) == (False, True, False)
    assert (indexing.catch_up(), indexed("older")) == (True, True)


def test_a_result_opens_at_its_turn_however_old(ada):
    chat = chats.create_chat(actor=ada)
    turns = Turn.objects.bulk_create(Turn(chat=chat, text=f"m{n}", state="ended", revision=0) for n in range(70))

    def shown(query):
        page = ada.client.get(f"/chats/{chat.pk}?{query}").text
        return [at for at, turn in enumerate(turns) if f'id="turn-{turn.pk}"' in page], page

    numbers, page = shown(f"turn={turns[3].pk}")
    assert numbers == [*range(3, 28), *range(45, 70)]
    assert f"?before={turns[3].pk}" in page
    assert f"?turn={turns[28].pk}&amp;before={turns[45].pk}" in page
    assert shown(f"turn={turns[28].pk}&before={turns[45].pk}")[0] == list(range(28, 45))


@async_to_sync
async def body(reply):
    return b"".join([piece async for piece in reply.streaming_content]).decode()


def test_a_chat_is_exported_as_markdown_and_json(ada):
    chat = talk(ada, "去哪里/when?", "**Lisbon**", "typo", "What?")
    chats.edit_message(chat.turns.last(), "Thanks")
    reply = ada.client.get(f"/chats/{chat.pk}/export")
    assert reply["Content-Disposition"].endswith("when.md")
    text = body(reply)
    assert text.startswith("# 去哪里/when?\n\n## You")
    assert ("**Lisbon**" in text, "Thanks" in text, "typo" in text) == (True, True, False)
    turns = json.loads(body(ada.api("get", f"chats/{chat.pk}/export")))["turns"]
    assert [(each["text"], each["replaced"]) for each in turns[1:]] == [("typo", True), ("Thanks", False)]
