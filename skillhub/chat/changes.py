"""Every change to a chat takes that chat's lock, gets the next revision, and is announced."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from skillhub.accounts.locale import speaking_to
from skillhub.chat import reads
from skillhub.chat.models import Chat, Turn
from skillhub.core import hints
from skillhub.core.prepared import update

RUNNERS = "runners"


def watchers(owner_id: int, chat_id: UUID) -> str:
    """A page listens before its chat exists. With the owner in the name, it can never hear someone else's."""
    return f"chat.{owner_id}.{chat_id.hex}"


def after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)


@contextmanager
def changing(chat_id: UUID) -> Iterator[Chat]:
    """Saves what the block sets on the chat.

    Without the lock, two calls that finish together would each see the other still running, and nobody would go on.
    """
    with transaction.atomic():
        if not (chat := reads.locked_chat(chat_id)):
            raise Chat.DoesNotExist
        before = dict(vars(chat))
        chat.revision += 1
        hints.send_on_commit(watchers(chat.owner_id, chat.pk), {"type": "changed", "revision": chat.revision})
        with speaking_to(chat.owner):
            yield chat
        now = {field.attname: getattr(chat, field.attname) for field in Chat._meta.fields}
        update(Chat, {name: value for name, value in now.items() if value != before[name]}, id=chat_id)


def update_turn(chat: Chat, turn: Turn, **columns: Any) -> None:
    """Inside `changing`. With no columns, it only tells pages that the turn's calls have changed."""
    update(Turn, {"revision": chat.revision, **columns}, id=turn.pk)
    for name, value in columns.items():
        setattr(turn, name, value)


def ask_to_run(turn_id: int) -> None:
    """A web process's own runner is asked first. No other then races for the turn, and its page is likely there."""

    async def ask() -> None:
        if not hints.send_here(RUNNERS, {"type": "offer", "turn": turn_id}):
            await ask_all_to_run(turn_id)

    hints.start_on_commit(ask)


async def ask_all_to_run(turn_id: int) -> None:
    await hints.send(RUNNERS, {"type": "run", "turn": turn_id})


def ask_to_stop(turn_id: int) -> None:
    hints.send_on_commit(RUNNERS, {"type": "stop", "turn": turn_id})
