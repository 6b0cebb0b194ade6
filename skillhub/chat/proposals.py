"""Turns the calls that a model proposes into rows: refused, waiting for the user, or on their way."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import asdict

from skillhub.chat.changes import after
from skillhub.chat.history import MAX_STEPS
from skillhub.chat.models import IN_PROGRESS, CallState, Chat, ToolCall, Turn
from skillhub.chat.states import QUEUE_SECONDS
from skillhub.chat.toolbox import Toolbox
from skillhub.core.text import storable
from skillhub.engine import policy
from skillhub.engine.policy import Verdict
from skillhub.engine.schema import read_arguments
from skillhub.providers import Call
from skillhub.tools.base import Plan, ToolError

MAX_CALLS_A_STEP = 20
CONFIRMATION_SECONDS = 7 * 24 * 3600
LEAK_CAUTION = "This chat holds private data from another place, and this call could pass it on. Check what it sends."


def decide_all(
    chat: Chat, turn: Turn, toolbox: Toolbox, calls: Sequence[Call], earlier: Sequence[ToolCall]
) -> list[ToolCall]:
    facts, rows = _facts(chat), list[ToolCall]()
    for position, call in enumerate(calls):
        row = ToolCall(
            turn=turn,
            step=turn.step,
            position=position,
            provider_id=call.id or uuid.uuid4().hex[:9],
            tool=storable(call.name[:128]),
            proposed=storable(call.arguments),
            opaque=call.opaque,
        )
        _decide(row, toolbox, facts)
        if row.state != CallState.REFUSED and (excess := _excess(row, [*earlier, *rows])):
            _refuse(row, excess)
        rows.append(row)
    return rows


def _decide(row: ToolCall, toolbox: Toolbox, facts: policy.ChatFacts) -> None:
    offer = toolbox.named(row.tool)
    plan, problem = Plan("", policy.Effects()), ""
    try:
        row.arguments = read_arguments(row.proposed)
        if offer:
            plan = offer.tool.checked_plan(row.turn.chat.owner, row.arguments)
            row.arguments = row.arguments if plan.arguments is None else plan.arguments
    except ValueError as error:
        problem = f"The arguments cannot be read: {error}."
    except ToolError as error:
        problem = str(error)
    verdict = policy.decide(policy.Call(bool(offer), not problem, bool(row.arguments), plan.effects), facts)
    if offer:
        tool, skill = offer.tool, offer.skill
        row.tool, row.tool_ref, row.tool_version, row.writes = offer.name, tool.ref, tool.version, plan.effects.writes
        row.skill_version = skill.version if skill else None
        row.card = {
            "title": tool.title,
            "description": tool.description if skill else "",
            "summary": plan.summary,
            "look": plan.look and asdict(plan.look),
            "skill": skill.file.name if skill else "",
            "caution": LEAK_CAUTION if verdict is Verdict.ASK_LEAK else "",
        }
    if verdict is Verdict.REFUSE:
        _refuse(row, problem if offer else toolbox.why_not(row.tool))
    elif verdict is Verdict.RUN:
        row.state, row.due_at = CallState.APPROVED, after(QUEUE_SECONDS)
    else:
        row.state, row.due_at = CallState.PENDING, after(CONFIRMATION_SECONDS)


def _refuse(row: ToolCall, reason: str) -> None:
    row.state, row.result, row.due_at = CallState.REFUSED, storable(f"Error: {reason}"), None


def _excess(row: ToolCall, earlier: Sequence[ToolCall]) -> str:
    if row.position >= MAX_CALLS_A_STEP:
        return f"At most {MAX_CALLS_A_STEP} calls can be made at once."
    if out_of_steps(row.step, earlier):
        return f"At most {MAX_STEPS} rounds of calls can be made for one message."
    for call in reversed(earlier):
        if call.writes and call.state != CallState.REFUSED:
            break
        same = (call.tool_ref, call.arguments) == (row.tool_ref, row.arguments)
        if same and not row.writes and call.state in (CallState.DONE, *IN_PROGRESS):
            return "This very call was already made for this message. Use its result."
    return ""


def out_of_steps(step: int, calls: Sequence[ToolCall]) -> bool:
    return len({call.step for call in calls} - {step}) >= MAX_STEPS


def _facts(chat: Chat) -> policy.ChatFacts:
    if not chat.private_origins:
        return policy.ChatFacts()
    messages = chat.turns.filter(replaced=False, text__contains="://").values_list("text", flat=True)
    typed = {address for text in messages for address in re.findall(r"https?://[^\s<>\"]+", text)}
    # The full stop or bracket after an address may or may not be part of it.
    typed |= {address.rstrip(".,;:!?)]'。，") for address in typed}
    return policy.ChatFacts(frozenset(chat.private_origins), frozenset(typed))
