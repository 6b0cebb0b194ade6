"""How long chats are kept, and which models may receive private data."""

from datetime import timedelta

import pytest
from django.utils import timezone

from skillhub.audit.models import Event
from skillhub.chat import actions as chats
from skillhub.chat.models import Chat, ToolCall, Turn
from skillhub.connectors.models import ChatModel
from skillhub.files import trash, workspace
from skillhub.files.models import Attachment, Chunk, Extract
from skillhub.people import retention
from skillhub.people.tidy import purge_personal_data
from tests.support.planting import answer, attached


def ago(days):
    return timezone.now() - timedelta(days=days)


def chat_of(user, days_old, files=()):
    chats.send_message(chat := chats.create_chat(actor=user), "Hello", files=files)
    answer(chat, "Hi")
    Chat.objects.filter(pk=chat.pk).update(used_at=ago(days_old))
    return chat


def logged():
    return list(Event.objects.filter(kind="admin").order_by("pk").values_list("action", "what"))


def test_chats_are_kept_for_ever_by_default(ada):
    chat_of(ada, 9000)
    purge_personal_data()
    assert Chat.objects.count() == 1
    assert "kept until you delete them" in ada.client.get("/account").text


def test_a_period_applies_only_after_its_own_count_was_shown(root, ada, monkeypatch):
    monkeypatch.setattr(retention, "CHATS_AT_ONCE", 2)
    recent, *_ = [chat_of(ada, days) for days in (29.9, 30.1, 31, 32, 33, 400)]
    assert "<strong>1 chat</strong>" in root.client.post("/admin/data", {"days": 365}).text
    assert "<strong>5 chats</strong>" in root.client.post("/admin/data", {"days": 30, "counted": 365}).text
    assert retention.kept_days() is None
    root.client.post("/admin/data", {"days": 30, "counted": 30})
    assert "erased 30 days after" in ada.client.get("/account").text
    purge_personal_data()
    assert [turn.chat for turn in Turn.objects.all()] == list(Chat.objects.all()) == [recent]
    root.client.post("/admin/data", {"days": ""})
    assert logged() == [
        ("retention_changed", "30 days"),
        ("old_chats_erased", "5 chats"),
        ("retention_changed", "For ever"),
    ]


@pytest.mark.parametrize("days", ["0", "-1", "1.5", "a month", "9" * 30])
def test_a_bad_period_is_refused(root, days):
    assert 'role="alert"' in root.client.post("/admin/data", {"days": days, "counted": days}).text
    assert retention.kept_days() is None


@pytest.mark.parametrize(
    ("turn", "call_state"), [("runnable", "done"), ("leased", "done"), ("waiting", "pending"), ("ended", "running")]
)
def test_a_chat_that_is_being_answered_is_not_erased(root, call, turn, call_state):
    retention.keep_chats_for(1, actor=root)
    Chat.objects.update(used_at=ago(2))
    Turn.objects.update(state=turn)
    ToolCall.objects.update(state=call_state)
    purge_personal_data()
    assert Chat.objects.count() == 1


def test_a_chat_that_was_used_after_it_was_picked_stays(root, ada, monkeypatch):
    retention.keep_chats_for(1, actor=root)
    chat = chat_of(ada, 0)
    monkeypatch.setattr(retention, "ids_of", lambda *_: [[chat.pk]])
    retention.purge_old_chats()
    assert Chat.objects.count() == 1


def test_hidden_copies_go_with_their_last_chat_and_files_stay(root, ada):
    retention.keep_chats_for(30, actor=root)
    hidden, shared, plain, unsent = (attached(ada, f"{name}.txt", name.encode()) for name in "abcd")
    chat_of(ada, 31, [hidden.pk, shared.pk, plain.pk])
    chat_of(ada, 1, [shared.pk])
    for each in (hidden, shared):
        workspace.save(ada, each.file.path, b"new", replace=True)
    trash.empty(ada, up_to=timezone.now())
    purge_personal_data()
    assert set(Attachment.objects.all()) == {shared, unsent}
    assert sorted(bytes(chunk.data) for chunk in Chunk.objects.all()) == [b"b", b"c", b"d", b"new", b"new"]
    assert not Extract.objects.filter(text="a").exists()


def test_changes_to_models_are_logged_without_their_address_or_key(root):
    fields = {"url": "https://a.example/hush/v1", "name": "m", "api": "chat", "key": "hush"}
    root.client.post("/models/server", fields | {"unchecked": 1})  # Asks no server.
    path = f"/models/{ChatModel.objects.get().pk}"
    for _ in range(2):
        root.client.post(f"{path}/private")
    assert not ChatModel.objects.get().may_see_private
    assert " checked" not in root.client.get("/admin/data").text + root.client.get(path).text
    root.client.post(path, fields | {"key": "hush2", "window": 4096, "may_see_private": "on"})
    assert ChatModel.objects.get().may_see_private
    root.client.post(f"{path}/default")
    root.client.post(f"{path}/remove")
    assert logged() == [
        ("model_added", "m"),
        ("private_data_barred", "m"),
        ("private_data_allowed", "m"),
        ("model_changed", "m: key, window"),
        ("model_made_default", "m"),
        ("model_removed", "m"),
    ]
