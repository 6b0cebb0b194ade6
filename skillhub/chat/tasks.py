"""Runs an approved call, once."""

import logging
import threading
from dataclasses import asdict
from functools import partial
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from skillhub.chat import states, verdicts
from skillhub.chat.changes import after, changing, update_turn
from skillhub.chat.models import IN_PROGRESS, CallState, ToolCall, Turn, TurnState, Wait
from skillhub.chat.toolbox import Toolbox
from skillhub.connectors.needs import Need, NeedsConnection
from skillhub.core import dialing, outages
from skillhub.core.database import insist, release_connection
from skillhub.core.queue import celery, enqueue_on_commit
from skillhub.core.text import clip, storable
from skillhub.engine.policy import Effects
from skillhub.tools.base import MAX_RESULT, OutcomeUnknown, Result, Tool, ToolContext, ToolError

log = logging.getLogger(__name__)
# Beyond a tool's own deadline: time to extract a page's text and save the result.
GRACE_SECONDS = 20
THREADS_A_USER = 40  # Of one worker, so that one user's hung calls cannot take them all.
UNKNOWN = "It is not known whether the action happened. Do not repeat it: ask the user to check first."
CRASHED = "The tool crashed. The server's log says where."
OUTAGE = "Skillhub's database or disk failed while this call was running."
_shares: dict[int, threading.Semaphore] = {}
_running: set[UUID] = set()


@celery.task(name="run_call")
def run_call(call_id: str) -> None:
    call = ToolCall.objects.filter(pk=call_id, state=CallState.APPROVED).select_related("turn__chat").first()
    if not call:
        return
    # Past their share, a user's calls stay approved until the sweep sends them again.
    share = _shares.setdefault(call.turn.chat.owner_id, threading.Semaphore(THREADS_A_USER))
    if share.acquire(blocking=False):
        try:
            _carry_out(call)
        finally:
            share.release()
    if call.card.get("in_order") and (line := _in_line(call)) and line[0].position > call.position:
        enqueue_on_commit("run_call", str(line[0].pk))


def _in_line(call: ToolCall) -> list[ToolCall]:
    """The approved calls of this one's step that must run in order, and have not ended."""
    calls = ToolCall.objects.filter(turn=call.turn_id, step=call.step, state__in=IN_PROGRESS).only("position", "card")
    return [each for each in calls if each.card.get("in_order")]


def _carry_out(call: ToolCall) -> None:
    if not (started := _start(call)):
        return
    _running.add(call.pk)
    try:
        _run_and_save(call, *started)
    finally:
        _running.discard(call.pk)


def give_up_calls() -> None:
    """For a process that exits with calls still running: the next sweep ends them, and need not await a deadline."""
    ToolCall.objects.filter(pk__in=_running.copy(), state=CallState.RUNNING).update(due_at=timezone.now())


def _run_and_save(call: ToolCall, tool: Tool, effects: Effects, toolbox: Toolbox) -> None:
    try:
        if need := tool.need(toolbox.chat.owner):  # A permission may have been revoked since the approval.
            raise NeedsConnection(need)
        with dialing.refusing(toolbox.blocks.host):  # A redirect may lead to a blocked host.
            state, result = _run(tool, ToolContext(call.pk, tool.seconds, toolbox.chat.owner, call.reply), call)
    except NeedsConnection as lack:
        _wait_for(lack.need, call)
        return
    insist(partial(_save, call, tool, effects, state, result))  # Only this thread knows what happened.


def _save(call: ToolCall, tool: Tool, effects: Effects, state: CallState, result: Result) -> None:
    with changing(call.turn.chat_id) as chat:
        verdicts.leave_marks(chat, tool.ref, effects)
        text = clip(storable(result.text), MAX_RESULT)
        shown = {"card": call.card | {"result_look": asdict(result.look)}} if result.look else {}
        made = {"addresses": result.addresses, "files": result.files, "attachments": result.attachments}
        states.settle(chat, _row(call), [CallState.RUNNING], state, text, **made, **shown)
        states.go_on_if_answered(chat, call.turn_id)


def _row(call: ToolCall) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(pk=call.pk)


def _start(call: ToolCall) -> tuple[Tool, Effects, Toolbox] | None:
    with changing(call.turn.chat_id) as chat:
        if call.card.get("in_order") and any(each.position < call.position for each in _in_line(call)):
            return None
        try:
            toolbox = Toolbox(chat, call.turn)
            tool = toolbox.offer_for(call).tool
            effects = tool.plan(chat.owner, call.arguments).effects
            if objection := toolbox.objection(tool, effects):
                raise ToolError(objection)
            if (account := tool.account(chat.owner)) and account != call.card.get("account"):
                raise ToolError("Another account was connected after this call was proposed, so it was not run.")
            if effects.risky and not call.decided_at and not toolbox.always_allows(tool, effects.origin):
                raise ToolError("This call now needs the user's approval. Propose it again.")
        except ToolError as error:
            states.settle(chat, _row(call), [CallState.APPROVED], CallState.REFUSED, storable(f"Error: {error}"))
            states.go_on_if_answered(chat, call.turn_id)
            return None
        # The queue may deliver a call twice. Only one delivery gets past this.
        approved, deadline = _row(call).filter(state=CallState.APPROVED), after(tool.seconds + GRACE_SECONDS)
        if not approved.update(state=CallState.RUNNING, started_at=timezone.now(), due_at=deadline):
            return None
        update_turn(chat, call.turn)
    return tool, effects, toolbox


def _run(tool: Tool, context: ToolContext, call: ToolCall) -> tuple[CallState, Result]:
    release_connection()
    try:
        result = tool.run(context, call.arguments)
        return CallState.DONE, Result(result) if isinstance(result, str) else result
    except NeedsConnection:
        raise
    except OutcomeUnknown as error:
        state, text = CallState.UNKNOWN, f"Error: {error}\n{UNKNOWN}"
    except ToolError as error:
        return CallState.FAILED, Result(f"Error: {error}", files=error.files)
    except Exception as error:
        log.exception("%s crashed", tool.ref)
        state, text = broke_off(call, OUTAGE if outages.cause(error) else CRASHED)
    return state, Result(text)


def _wait_for(need: Need, call: ToolCall) -> None:
    with changing(call.turn.chat_id) as chat:
        running = _row(call).filter(state=CallState.RUNNING)
        if Turn.objects.filter(pk=call.turn_id, state=TurnState.WAITING).exists():
            card, due_at = call.card | {"need": asdict(need)}, after(states.CONFIRMATION_SECONDS)
            running.update(
                state=CallState.PENDING, waits_for=Wait.CONNECTION, card=card, reply={}, started_at=None, due_at=due_at
            )
        else:
            states.settle(chat, running, [CallState.RUNNING], CallState.FAILED, f"Error: {need.why}", started_at=None)
        update_turn(chat, call.turn)


def broke_off(call: ToolCall, cause: str) -> tuple[CallState, str]:
    return (CallState.UNKNOWN, f"Error: {cause}\n{UNKNOWN}") if call.writes else (CallState.FAILED, f"Error: {cause}")
