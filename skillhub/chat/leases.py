"""What a runner writes. Each write counts only while that runner still holds the turn's lease."""

from collections.abc import Collection, Mapping
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from skillhub.chat import auditing, proposals, reads, replies, states
from skillhub.chat.changes import after, changing, update_turn
from skillhub.chat.models import UNANSWERED, CallState, Chat, Outcome, Step, ToolCall, Turn, TurnState
from skillhub.chat.toolbox import Toolbox
from skillhub.core import markdown
from skillhub.core.prepared import insert, update
from skillhub.core.queue import enqueue_on_commit
from skillhub.providers import Reply


def claim(turn_id: int, lease: UUID) -> Turn | None:
    leased = {"state": TurnState.LEASED, "lease": lease, "due_at": after(settings.LEASE_SECONDS)}
    return reads.turn_to_run(turn_id) if update(Turn, leased, id=turn_id, state=TurnState.RUNNABLE) else None


@transaction.atomic
def renew(drafts: Mapping[tuple[int, UUID], str]) -> set[UUID]:
    """Saves the text so far of many turns in one commit, if one is given. Returns the leases that must stop."""
    renewed = {"due_at": after(settings.LEASE_SECONDS)}
    return {
        lease
        for (turn_id, lease), draft in drafts.items()
        if not update(
            Turn, renewed | ({"draft": draft} if draft else {}), id=turn_id, lease=lease, stop_requested=False
        )
    }


def under_way(turn_ids: Collection[int]) -> set[int]:
    """Those that would move on by themselves and that no runner holds. One that waits for its user can wait longer."""
    just_queued = Q(calls__state=CallState.APPROVED, calls__queued_at__gt=after(-states.QUEUE_SECONDS))
    at_work = Q(state=TurnState.WAITING) & (Q(calls__state=CallState.RUNNING) | just_queued)
    turns = Turn.objects.filter(Q(state=TurnState.RUNNABLE) | at_work, pk__in=turn_ids)
    return set(turns.values_list("pk", flat=True))


def abandon(leased: Turn, draft: str, outcome: Outcome, error: str = "") -> None:
    with changing(leased.chat_id) as chat:
        if turn := _still_held(leased):
            turn.draft = draft
            states.end(chat, turn, outcome, error)


def finish_step(leased: Turn, reply: Reply, made_by: str, results_seen: list[str] | None) -> None:
    text, calls = replies.text_and_calls(reply, results_seen)
    step = Step(turn=leased, number=leased.step, text=text, html=markdown.render(text), made_by=made_by)
    step.reasoning, step.opaque, step.usage = reply.reasoning, reply.opaque, reply.usage
    rows, earlier = [], []
    if calls:  # Before the lock, as a schema can be slow to check. Permission is checked again when a call runs.
        chat, earlier = Chat.objects.select_related("owner").get(pk=leased.chat_id), list(leased.calls.all())
        rows = proposals.decide_all(chat, leased, Toolbox(chat, leased), calls, earlier)
    with changing(leased.chat_id) as chat:
        if not (turn := _still_held(leased)):
            return
        insert(step)
        turn.draft = ""
        if leased.forgets != turn.forgets:
            update_turn(chat, turn, forgets=leased.forgets)
        if turn.stop_requested:
            states.end(chat, turn, Outcome.STOPPED)
        elif rows:
            _wait_for(chat, turn, rows, last_chance=proposals.out_of_steps(turn.step, earlier))
        elif problem := replies.flaw_of(reply, text):
            states.end(chat, turn, Outcome.FAILED, problem)
        else:
            states.end(chat, turn, Outcome.DONE)


def _wait_for(chat: Chat, turn: Turn, calls: list[ToolCall], *, last_chance: bool) -> None:
    ToolCall.objects.bulk_create(calls)
    auditing.calls_ended(chat.owner, [call for call in calls if call.state not in UNANSWERED])
    if last_chance:
        states.end(chat, turn, Outcome.FAILED, _(replies.NEVER_ANSWERED))
    elif any(call.state in UNANSWERED for call in calls):
        update_turn(chat, turn, state=TurnState.WAITING, draft="", lease=None, due_at=None)
    else:
        states.make_runnable(chat, turn)
    for call in calls:
        if call.state == CallState.APPROVED:
            enqueue_on_commit("run_call", str(call.pk))


def _still_held(leased: Turn) -> Turn | None:
    return reads.held_turn(leased.pk, leased.lease) if leased.lease else None
