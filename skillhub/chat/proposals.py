"""Turns the calls that a model proposes into rows."""

import uuid
from collections.abc import Sequence

from skillhub.chat import privacy, verdicts
from skillhub.chat.history import MAX_STEPS
from skillhub.chat.models import IN_PROGRESS, CallState, Chat, ToolCall, Turn
from skillhub.chat.toolbox import Toolbox
from skillhub.core.text import storable
from skillhub.engine import policy
from skillhub.engine.coercion import coerced
from skillhub.engine.schema import read_arguments
from skillhub.providers import Call
from skillhub.tools.base import Plan, ToolError
from skillhub.tools.clock import message_sent

MAX_CALLS_A_STEP, MAX_SEARCHES = 20, 6


def decide_all(
    chat: Chat,
    turn: Turn,
    toolbox: Toolbox,
    calls: Sequence[Call],
    earlier: Sequence[ToolCall],
    facts: policy.ChatFacts | None = None,
) -> list[ToolCall]:
    facts, rows = facts or verdicts.facts_of(chat), list[ToolCall]()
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
        with message_sent(turn.created_at):
            _decide(row, toolbox, facts, [*earlier, *rows])
        if row.state != CallState.REFUSED and (excess := _excess(row, [*earlier, *rows])):
            verdicts.refuse(row, excess)
        rows.append(row)
    return rows


def _decide(row: ToolCall, toolbox: Toolbox, facts: policy.ChatFacts, earlier: Sequence[ToolCall]) -> None:
    offer = toolbox.named(row.tool)
    plan, problem = Plan("", policy.Effects()), ""
    try:
        row.arguments = read_arguments(row.proposed)
        if offer:
            row.arguments = coerced(offer.tool.parameters, row.arguments)
            plan = offer.tool.checked_plan(toolbox.chat.owner, row.arguments)
    except ValueError as error:
        problem = f"The arguments cannot be read: {error}."
    except ToolError as error:
        problem = str(error)
    if not offer:
        verdicts.refuse(row, toolbox.why_not(row.tool))
    elif (
        problem := problem
        or toolbox.objection(offer.tool, plan.effects)
        or privacy.objection_to_call(plan.effects, row.turn.model)
        or (offer.tool.certain_failure() if plan.effects.risky else "")
    ):
        verdicts.describe(row, offer, plan, toolbox.chat.owner)
        verdicts.refuse(row, problem)
    else:
        always_allowed = plan.effects.risky and toolbox.always_allows(offer.tool, plan.effects.origin)
        verdicts.judge(row, offer, plan, toolbox.chat, facts, always_allowed, earlier)


def _excess(row: ToolCall, earlier: Sequence[ToolCall]) -> str:
    if row.position >= MAX_CALLS_A_STEP:
        return f"At most {MAX_CALLS_A_STEP} calls can be made at once."
    if out_of_steps(row.step, earlier):
        return f"At most {MAX_STEPS} rounds of calls can be made for one message."
    made = [call for call in earlier if call.state != CallState.REFUSED]
    if row.tool_ref == "built-in:web_search" and sum(call.tool_ref == row.tool_ref for call in made) >= MAX_SEARCHES:
        return f"At most {MAX_SEARCHES} searches can be made for one message. Use what they found."
    for call in reversed(made):
        if call.writes:
            break
        same = (call.tool_ref, call.arguments) == (row.tool_ref, row.arguments)
        if same and not row.writes and call.state in (CallState.DONE, *IN_PROGRESS):
            return "This very call was already made for this message. Use its result."
    return ""


def out_of_steps(step: int, calls: Sequence[ToolCall]) -> bool:
    return len({call.step for call in calls} - {step}) >= MAX_STEPS
