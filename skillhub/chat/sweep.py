"""Picks up whatever a lost hint or a dead process left behind. Safe to run in several processes at once."""

from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.chat import states, tasks
from skillhub.chat.changes import after, changing
from skillhub.chat.models import CallState, Outcome, ToolCall, Turn, TurnState
from skillhub.core.prepared import prepared
from skillhub.core.queue import enqueue_on_commit

BATCH = 200
NO_WORKER_AFTER = timedelta(minutes=10)
INTERRUPTED = gettext_noop("The answer was interrupted, because the server that was writing it stopped.")
EXPIRED = "The user did not answer this request in time. It was not run."
NO_WORKER = "Error: No worker took this call in 10 minutes, so it was not run. Is `skillhub worker` running?"


def sweep(alive: Collection[UUID] = ()) -> list[int]:
    """Returns the turns that nobody has claimed. `alive` are this process's leases, which lapse on a full disk."""
    for call in _overdue_calls(timezone.now()):
        _recover_call(call)
    overdue = _overdue_turns(timezone.now())
    for turn in overdue:
        if turn.state == TurnState.LEASED and turn.lease not in alive:
            _interrupt(turn)
    return [turn.pk for turn in overdue if turn.state == TurnState.RUNNABLE]


@prepared
def _overdue_calls(now: datetime) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(due_at__lt=now).select_related("turn").order_by()[:BATCH]


@prepared
def _overdue_turns(now: datetime) -> QuerySet[Turn]:
    return Turn.objects.filter(due_at__lt=now).order_by("due_at")[:BATCH]


def _interrupt(overdue: Turn) -> None:
    with changing(overdue.chat_id) as chat:
        lapsed = Turn.objects.filter(pk=overdue.pk, state=TurnState.LEASED, due_at__lt=timezone.now())
        if turn := lapsed.select_for_update(no_key=True).first():
            states.end(
                chat, turn, *((Outcome.STOPPED, "") if turn.stop_requested else (Outcome.INTERRUPTED, _(INTERRUPTED)))
            )


def _recover_call(call: ToolCall) -> None:
    row = ToolCall.objects.filter(pk=call.pk, due_at=call.due_at)
    waited = timezone.now() - call.queued_at
    if call.state == CallState.APPROVED and waited < NO_WORKER_AFTER:
        if row.update(due_at=after(max(states.QUEUE_SECONDS, waited.total_seconds() / 4))):
            enqueue_on_commit("run_call", str(call.pk))
        return
    state, result = {
        CallState.PENDING: (CallState.EXPIRED, EXPIRED),
        CallState.APPROVED: (CallState.FAILED, NO_WORKER),
        CallState.RUNNING: tasks.broke_off(call, "The worker stopped while this call was running."),
    }[CallState(call.state)]
    with changing(call.turn.chat_id) as chat:
        if states.settle(chat, row, [CallState(call.state)], state, result):
            states.go_on_if_answered(chat, call.turn_id)
