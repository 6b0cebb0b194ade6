"""The moves of turns and calls from state to state. Each is made inside `changes.changing`."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from skillhub.chat import auditing, observing
from skillhub.chat.changes import after, ask_to_run, update_turn
from skillhub.chat.models import UNANSWERED, CallState, Chat, Outcome, Step, ToolCall, Turn, TurnState, Wait
from skillhub.core import markdown

CLAIM_SECONDS, QUEUE_SECONDS, CONFIRMATION_SECONDS = 2, 5, 7 * 24 * 3600
_AUDITED = (
    "turn",
    "tool",
    "tool_ref",
    "started_at",
    *(f"skill_version__{name}" for name in ("number", "skill__name", "skill__team")),
)
DENIED = "The user denied this call. It was not run. Do not propose it again unless they ask."
DECLINED = {
    Wait.CONNECTION: "The user chose not to connect this service. The call was not run.",
    Wait.ANSWER: "The user skipped this question.",
    Wait.BROWSER: "The user chose not to do this on their device. Do not propose it again unless they ask.",
}
NOT_PERMITTED = "The user did not give the permission that this needs. The call was not run."
ANSWERED = "The user answered: "
PASSED_OVER = "The user wrote a new message instead of answering this call's card. It was not run."
CANCELLED = "The user stopped this call before it ran."


def make_runnable(chat: Chat, turn: Turn, **columns: Any) -> None:
    fresh = {"draft": "", "lease": None, "stop_requested": False, "outcome": "", "error": ""}
    update_turn(
        chat, turn, state=TurnState.RUNNABLE, step=turn.step + 1, due_at=after(CLAIM_SECONDS), **fresh, **columns
    )
    ask_to_run(turn.pk)


def end(chat: Chat, turn: Turn, outcome: Outcome, error: str = "") -> None:
    """Keeps whatever was written so far."""
    if turn.draft:
        Step.objects.create(turn=turn, number=turn.step, text=turn.draft, html=markdown.render(turn.draft))
    update_turn(chat, turn, state=TurnState.ENDED, outcome=outcome, error=error, draft="", lease=None, due_at=None)
    observing.turn_ended(chat, turn, outcome)


def go_on_if_answered(chat: Chat, turn_id: int) -> None:
    """The last call to finish wakes its turn. A late result finds the turn ended, and starts nothing."""
    turn = Turn.objects.get(pk=turn_id)
    if turn.state == TurnState.WAITING and not turn.calls.filter(state__in=UNANSWERED).exists():
        make_runnable(chat, turn)
    else:
        update_turn(chat, turn)


def settle(
    chat: Chat, calls: QuerySet[ToolCall], was: Collection[CallState], state: CallState, result: str, **columns: Any
) -> int:
    """Gives a final state to those of the calls that are still as they were, and counts them."""
    calls = calls.filter(state__in=was)
    ending = list(
        calls.select_related("skill_version__skill").only(*_AUDITED)
    )  # The chat's lock keeps them as they are.
    if ending and calls.update(state=state, result=result, reply={}, due_at=None, ended_at=timezone.now(), **columns):
        for call in ending:
            call.state = state
        auditing.calls_ended(chat.owner, ending)
    return len(ending)
