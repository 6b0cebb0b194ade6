"""The rows that every turn reads."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from skillhub.chat.models import Chat, Step, ToolCall, Turn, TurnState
from skillhub.core.prepared import prepared, prepared_first, prepared_values

TURNS_A_QUERY, MAX_CHANGED_TURNS = 50, 200


@prepared_first
def chat(chat_id: UUID) -> QuerySet[Chat]:
    return Chat.objects.select_related("owner").filter(pk=chat_id)


@prepared_first
def locked_chat(chat_id: UUID) -> QuerySet[Chat]:
    return Chat.objects.select_for_update(of=["self"], no_key=True).select_related("owner").filter(pk=chat_id)


@prepared_first
def turn_to_run(turn_id: int) -> QuerySet[Turn]:
    return Turn.objects.select_related("chat__owner", "model").filter(pk=turn_id)


@prepared_first
def held_turn(turn_id: int, lease: UUID) -> QuerySet[Turn]:
    """Locked, so that a renewal on another thread cannot write a draft back after the turn has ended."""
    return Turn.objects.select_for_update(no_key=True).filter(pk=turn_id, lease=lease)


def _newest_first(chat_id: UUID) -> QuerySet[Turn]:
    return Turn.objects.filter(chat=chat_id, replaced=False).order_by("-pk")


last_turn = prepared_first(_newest_first)


@prepared_first
def locked_last_turn(chat_id: UUID) -> QuerySet[Turn]:
    """So that no runner claims it between this read and what is done about it."""
    return _newest_first(chat_id).select_for_update(no_key=True)


@prepared
def turns_before(chat_id: UUID, turn_id: int) -> QuerySet[Turn]:
    return _newest_first(chat_id).filter(pk__lt=turn_id)[:TURNS_A_QUERY]


@prepared
def turns_from(chat_id: UUID, revision: int, with_open: bool) -> QuerySet[Turn]:
    """Those that changed in this revision or a later one. One more than the limit shows that it was passed."""
    changed = Q(revision__gte=revision)
    wanted = changed | ~Q(state=TurnState.ENDED) if with_open else changed
    return Turn.objects.filter(wanted, chat=chat_id)[: MAX_CHANGED_TURNS + 1]


@prepared_values
def turns_requested(chat_id: UUID, request_id: UUID) -> QuerySet[Turn, Any]:
    return Turn.objects.filter(chat=chat_id, request_id=request_id).order_by().values_list("pk")


@prepared
def steps_of(turn_ids: frozenset[int]) -> QuerySet[Step]:
    return Step.objects.filter(turn__in=turn_ids)


@prepared
def calls_of(turn_ids: frozenset[int]) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(turn__in=turn_ids)


@prepared_values
def last_answer(turn_id: int) -> QuerySet[Step, Any]:
    return Step.objects.filter(turn=turn_id).order_by("-number").values_list("text")[:1]
