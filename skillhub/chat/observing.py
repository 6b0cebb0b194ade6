"""What turns and calls add to the log and the metrics, once it is committed. None of it makes a query."""

import logging
from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from skillhub.chat.models import CallState, Chat, Outcome, ToolCall, Turn
from skillhub.core import logs, metrics

log = logging.getLogger(__name__)


def turn_began(chat: Chat, turn: Turn) -> None:
    ids = {"user": chat.owner_id, "chat": chat.pk, "turn": turn.pk}
    transaction.on_commit(lambda: logs.event(log, "turn.began", logging.INFO, **ids), robust=True)


def first_text(turn: Turn) -> None:
    if turn.step == 1:  # A later step has waited for tools, or for the user.
        metrics.FIRST_TOKEN.add(seconds=(timezone.now() - turn.created_at).total_seconds())


def turn_ended(chat: Chat, turn: Turn, outcome: Outcome) -> None:
    def note() -> None:
        metrics.TURNS.add(outcome.value)
        if outcome == Outcome.INTERRUPTED:
            metrics.FAILURES.add("interrupted")
        seconds = round((timezone.now() - turn.created_at).total_seconds(), 3)
        logs.event(log, "turn.ended", user=chat.owner_id, chat=chat.pk, turn=turn.pk, outcome=outcome, seconds=seconds)

    transaction.on_commit(note, robust=True)


def calls_ended(user_id: int, calls: Iterable[ToolCall]) -> None:
    def note() -> None:
        for call in calls:
            # Users name their own tools, and a model names those that do not exist.
            kind, _, name = call.tool_ref.partition(":")
            tool, state, seconds = name if kind == "built-in" else kind or "none", str(call.state), None
            metrics.CALLS.add(tool, state)
            if state in (CallState.FAILED, CallState.UNKNOWN):
                metrics.FAILURES.add(f"call_{state}")
            if call.started_at:
                seconds = round((timezone.now() - call.started_at).total_seconds(), 3)
                metrics.CALL_TIME.add(tool, seconds=seconds)
            logs.event(
                log,
                "call.ended",
                user=user_id,
                turn=call.turn_id,
                call=call.pk,
                tool=tool,
                state=state,
                seconds=seconds,
            )

    transaction.on_commit(note, robust=True)
