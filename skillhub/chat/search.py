"""Finds a user's chats by their titles and messages, in any script."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.db import connection
from django.db.models.expressions import RawSQL

from skillhub.accounts.models import User
from skillhub.chat import access, indexing
from skillhub.chat.models import Chat, Passage, Turn
from skillhub.core.text import storable
from skillhub.engine.terms import pairs, split
from skillhub.library.search import SHORTEST_PREFIX, expression_for

MAX_QUERY, BEFORE, SNIPPET_LENGTH = 200, 50, 200
_FIND = {
    "sqlite": "SELECT rowid FROM chat_words WHERE chat_words MATCH %s",
    "postgresql": "SELECT id FROM chat_passage WHERE vector @@ %s::tsquery",
}
# Read in one go: to fill a page in order, PostgreSQL would otherwise test the passages of one chat after another.
_FIND_ALL = _FIND | {"postgresql": f"SELECT unnest(ARRAY({_FIND['postgresql']}))"}
Where = Literal["title", "user", "assistant"]
Snippet = list[tuple[str, bool]]  # Its pieces, each with whether it is a match.


@dataclass(frozen=True)
class Hit:
    chat: Chat
    turn_id: int | None
    where: Where
    at: datetime
    snippet: Snippet


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    has_more: bool = False
    is_complete: bool = True  # Otherwise older chats are still being indexed.


def find(user: User, typed: str, offset: int = 0, limit: int = 30) -> Found:
    """Titles with every word come first, then the turns with every word in the message or its answer. Newest first."""
    words, runs = split(storable(typed[:MAX_QUERY]))
    if not (words or runs):
        return Found([])
    is_complete, end = indexing.catch_up(user, seconds=1), offset + limit + 1
    in_title, in_turn = (
        expression_for(words, runs, also=indexing.mark(user.pk, of_title=each)) for each in (True, False)
    )
    titled = Passage.objects.filter(pk__in=RawSQL(_FIND_ALL[connection.vendor], [in_title])).values("chat")
    chats, pattern = list(access.listed_chats(user).filter(pk__in=titled)[:end]), _pattern(words, runs)
    hits = [Hit(chat, None, "title", chat.used_at, snippet(chat.title, pattern)) for chat in chats[offset:]]
    if len(chats) < end:
        skipped = max(0, offset - len(chats))
        with connection.cursor() as cursor:
            page = in_turn, limit + 1 - len(hits), skipped
            cursor.execute(f"{_FIND[connection.vendor]} ORDER BY 1 DESC LIMIT %s OFFSET %s", page)
            hits += _in_turns(user, [pk for (pk,) in cursor.fetchall()], pattern)
    return Found(hits[:limit], len(hits) > limit, is_complete)


def _in_turns(user: User, ids: list[int], pattern: re.Pattern[str]) -> list[Hit]:
    answers, hits = indexing.answers_to(ids), []
    for turn in Turn.objects.filter(pk__in=ids, replaced=False).select_related("chat").order_by("-pk"):
        if turn.chat.owner_id == user.pk and not turn.chat.deleted_at:
            parts: dict[Where, str] = {"user": turn.text, "assistant": "\n".join(answers[turn.pk])}
            where = max(parts, key=lambda part: len(set(pattern.findall(parts[part].lower()))))
            hits.append(Hit(turn.chat, turn.pk, where, turn.created_at, snippet(parts[where], pattern)))
    return hits


def _pattern(words: set[str], runs: set[str]) -> re.Pattern[str]:
    """What the index matched: the start of a word, or characters of a script that has no spaces."""
    spaced = [
        rf"(?<![a-z0-9]){re.escape(word)}" + (r"(?![a-z0-9])" if len(word) < SHORTEST_PREFIX else "")
        for word in sorted(words, key=len, reverse=True)
    ]
    unspaced = sorted({*runs, *(pair for run in runs for pair in pairs(run))}, key=len, reverse=True)
    return re.compile("|".join([*spaced, *map(re.escape, unspaced)]), re.IGNORECASE)


def snippet(text: str, pattern: re.Pattern[str]) -> Snippet:
    first = pattern.search(text)
    start = max(0, first.start() - BEFORE) if first and len(text) > SNIPPET_LENGTH else 0
    if start and first and (space := text.find(" ", start, first.start())) >= 0:
        start = space + 1
    end = start + SNIPPET_LENGTH
    shown = "…" * bool(start) + " ".join(text[start:end].split()) + "…" * (end < len(text))
    pieces = re.split(f"({pattern.pattern})", shown, flags=pattern.flags)
    return [(piece, bool(at % 2)) for at, piece in enumerate(pieces) if piece]
