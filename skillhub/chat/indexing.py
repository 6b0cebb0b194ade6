"""Keeps chats' words in the search index. A turn does none of this: a chore and each search catch up by revision."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q

from skillhub.accounts.models import User
from skillhub.chat.models import Chat, Passage, Step, Turn
from skillhub.core.database import compact_index
from skillhub.library.search import words_of

CHATS_AT_ONCE, TURNS_AT_ONCE = 20, 200


def mark(owner_id: int, *, of_title: bool) -> str:
    """An entry that no word equals. With it the index itself narrows a search to one user."""
    return f"§{'t' if of_title else 'm'}{owner_id}"


def catch_up(user: User | None = None, seconds: float = 5) -> bool:
    """Newest first, for about that long. Returns whether it read everything that had changed."""
    unread = Chat.objects.filter(Q(owner=user) if user else Q(), indexed__lt=F("revision")).order_by("-used_at")
    ids, deadline = list(unread.values_list("pk", flat=True)), time.monotonic() + seconds
    for start in range(0, len(ids), CHATS_AT_ONCE):
        if start and time.monotonic() > deadline:
            return False
        _read(list(Chat.objects.filter(pk__in=ids[start : start + CHATS_AT_ONCE]).order_by("pk")))
    return True


def _read(chats: Sequence[Chat]) -> None:
    """The words are cut before any lock is taken. A chat that changes meanwhile is left for the next time."""
    passages = list(_passages({chat.pk: chat for chat in chats if not (chat.deleted_at or chat.draft_id)}))
    with transaction.atomic():
        unchanged = {
            chat.pk
            for chat in chats
            if Chat.objects.filter(pk=chat.pk, revision=chat.revision).update(indexed=chat.revision)
        }
        passages = [each for each in passages if each.chat_id in unchanged]
        for start in range(0, len(passages), TURNS_AT_ONCE):
            some = passages[start : start + TURNS_AT_ONCE]
            Passage.objects.filter(pk__in=[each.pk for each in some]).delete()
            Passage.objects.bulk_create(each for each in some if each.words)


def _passages(chats: dict[UUID, Chat]) -> Iterator[Passage]:
    """One without words only takes the old one away."""
    for chat in chats.values():
        words = f"{mark(chat.owner_id, of_title=True)} {words_of(chat.title)}".strip()
        yield Passage(pk=-1 - chat.pk.int % 2**62, chat_id=chat.pk, words=words)
    changed = Turn.objects.filter(chat__in=list(chats), revision__gt=F("chat__indexed"))
    ids = list(changed.values_list("pk", flat=True))
    for start in range(0, len(ids), TURNS_AT_ONCE):
        some = ids[start : start + TURNS_AT_ONCE]
        answers = answers_to(some)
        for pk, chat_id, text, replaced in Turn.objects.filter(pk__in=some).values_list(
            "pk", "chat", "text", "replaced"
        ):
            words = "" if replaced else words_of(" ".join([text, *answers[pk]]))
            yield Passage(
                pk=pk, chat_id=chat_id, words=words and f"{mark(chats[chat_id].owner_id, of_title=False)} {words}"
            )


def answers_to(turn_ids: Sequence[int]) -> dict[int, list[str]]:
    answers = defaultdict(list)
    for turn_id, text in Step.objects.filter(turn__in=turn_ids).values_list("turn", "text"):
        answers[turn_id].append(text)
    return answers


def compact() -> None:
    compact_index("chat_words")
