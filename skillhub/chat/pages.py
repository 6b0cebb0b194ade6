"""What a page needs in order to catch up with its chat."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.template.loader import render_to_string

from skillhub.accounts.locale import speaking_to
from skillhub.chat import reads, transcript
from skillhub.chat.models import Turn
from skillhub.chat.setup import tools_are_on


@dataclass(frozen=True)
class Update:
    frame: dict[str, Any]
    turns: list[Turn]


def update_since(revision: int, chat_id: UUID, owner_id: int, arriving: bool) -> Update | None:
    """A socket that is `arriving` also gets the open turn, changed or not, to pick its stream up."""
    chat = reads.chat(chat_id)
    if not chat or chat.owner_id != owner_id or (chat.revision <= revision and not arriving):
        return None
    turns = reads.turns_from(chat_id, revision + 1, arriving)
    if chat.deleted_at or len(turns) > reads.MAX_CHANGED_TURNS:
        return Update({"type": "gone" if chat.deleted_at else "reload", "revision": chat.revision}, [])
    shown = transcript.entries(turn for turn in turns if not turn.replaced)
    with speaking_to(chat.owner):
        html = [render_to_string("chat/turn.html", {"entry": entry}) for entry in shown]
    frame = {
        "type": "state",
        "revision": chat.revision,
        "title": chat.title,
        "tools": tools_are_on(chat),
        "model": chat.model_id,
        "removed": [turn.pk for turn in turns if turn.replaced],
        "turns": html,
    }
    return Update(frame, [entry.turn for entry in shown])
