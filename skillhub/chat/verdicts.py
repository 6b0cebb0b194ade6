"""Gives a call its card and its next state: refused, waiting for the user, or on its way."""

import re
from dataclasses import asdict

from skillhub.chat.changes import after
from skillhub.chat.models import CallState, Chat, ToolCall, Wait
from skillhub.chat.states import CONFIRMATION_SECONDS, QUEUE_SECONDS
from skillhub.chat.toolbox import Offer
from skillhub.core.text import storable
from skillhub.engine import policy
from skillhub.engine.policy import Verdict
from skillhub.tools.base import Plan
from skillhub.tools.conversation import ask_user

CAUTIONS = {
    Verdict.ASK_LEAK: "This chat holds private data, and this call could pass it on. Check what it sends.",
    Verdict.ASK_ANYWAY: "You always allow this, but the chat holds text from outside, which may have prompted it.",
}


def facts_of(chat: Chat) -> policy.ChatFacts:
    known = _known_addresses(chat) if chat.private_origins else set()
    return policy.ChatFacts(frozenset(chat.private_origins), frozenset(known), chat.holds_outside_text)


def _known_addresses(chat: Chat) -> set[str]:
    messages = chat.turns.filter(replaced=False, text__contains="://").values_list("text", flat=True)
    typed = {address for text in messages for address in re.findall(r"https?://[^\s<>\"]+", text)}
    # The full stop or bracket after an address may or may not be part of it.
    typed |= {address.rstrip(".,;:!?)]'。，") for address in typed}
    found = ToolCall.objects.filter(turn__chat=chat).exclude(addresses=[]).values_list("addresses", flat=True)
    return typed.union(*found)


def describe(row: ToolCall, offer: Offer, plan: Plan) -> None:
    tool, skill, effects = offer.tool, offer.skill, plan.effects
    row.tool, row.tool_ref, row.tool_version, row.writes = offer.name, tool.ref, tool.version, effects.writes
    row.skill_version = skill.version if skill else None
    row.arguments = row.arguments if plan.arguments is None else plan.arguments
    allowable = effects.risky and not effects.always_asks
    row.card = {
        "title": tool.title,
        # A built-in tool's description speaks to the model, and its summary to the user.
        "description": tool.description if tool.edit_path else "",
        "summary": plan.summary,
        "skill": skill.file.name if skill else "",
        "look": plan.look and asdict(plan.look),
        "origin": effects.origin,
        "scopes": (["chat", "skill"] if row.skill_version else ["chat"]) if allowable else [],
    }


def judge(row: ToolCall, offer: Offer, plan: Plan, chat: Chat, facts: policy.ChatFacts, always_allowed: bool) -> None:
    """For a call that is listed and has valid arguments."""
    describe(row, offer, plan)
    verdict = policy.decide(policy.Call(plan.effects, bool(row.arguments), always_allowed), facts)
    row.state, row.due_at = CallState.PENDING, after(CONFIRMATION_SECONDS)
    if need := offer.tool.need(chat.owner):
        row.waits_for, row.card["need"] = Wait.CONNECTION, asdict(need)
    elif offer.tool is ask_user:
        row.waits_for = Wait.ANSWER
    elif verdict is Verdict.RUN:
        row.state, row.due_at, row.card["unasked"] = CallState.APPROVED, after(QUEUE_SECONDS), always_allowed
    else:
        row.waits_for, row.card["caution"] = Wait.APPROVAL, CAUTIONS.get(verdict, "")


def refuse(row: ToolCall, reason: str) -> None:
    row.state, row.result, row.due_at = CallState.REFUSED, storable(f"Error: {reason}"), None
