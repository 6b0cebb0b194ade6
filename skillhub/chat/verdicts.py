"""Gives a call its card and its next state: refused, waiting for the user, or on its way."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.chat.changes import after
from skillhub.chat.models import UNANSWERED, CallState, Chat, ToolCall, Wait
from skillhub.chat.states import CONFIRMATION_SECONDS, QUEUE_SECONDS
from skillhub.chat.toolbox import Offer
from skillhub.core.text import storable
from skillhub.engine import policy
from skillhub.engine.policy import Verdict
from skillhub.tools.base import Plan
from skillhub.tools.conversation import ask_user
from skillhub.tools.device.base import PageTool

CAUTIONS = {
    Verdict.ASK_LEAK: gettext_noop(
        "This chat holds private data, and this call could pass it on. Check what it sends."
    ),
    Verdict.ASK_ANYWAY: gettext_noop(
        "You always allow this, but the chat holds text from outside, which may have prompted it."
    ),
}
REPEAT_CAUTION = gettext_noop("An earlier call may already have done this. Approving could do it twice.")


def facts_of(chat: Chat) -> policy.ChatFacts:
    if not chat.private_origins:
        return facts_with(chat, (), ())
    messages = chat.turns.filter(replaced=False, text__contains="://").values_list("text", flat=True)
    found = ToolCall.objects.filter(turn__chat=chat).exclude(addresses=[]).values_list("addresses", flat=True)
    return facts_with(chat, messages, found)


def facts_with(chat: Chat, messages: Iterable[str], found: Iterable[Iterable[str]]) -> policy.ChatFacts:
    """`messages` are the user's, and `found` has the addresses of each search."""
    known = addresses_in(messages).union(*found)
    return policy.ChatFacts(frozenset(chat.private_origins), frozenset(known), chat.holds_outside_text)


def addresses_in(texts: Iterable[str]) -> set[str]:
    typed = {address for text in texts for address in re.findall(r"https?://[^\s<>\"]+", text)}
    # The full stop or bracket after an address may or may not be part of it.
    return typed | {address.rstrip(".,;:!?)]'。，") for address in typed}


def leave_marks(chat: Chat, tool_ref: str, effects: policy.Effects) -> None:
    """What a call's result does to the chat that it enters."""
    chat.holds_outside_text |= effects.returns_outside
    if effects.reads_private:
        chat.private_origins = sorted({*chat.private_origins, effects.origin or tool_ref})


def describe(row: ToolCall, offer: Offer, plan: Plan, user: User) -> None:
    tool, skill, effects = offer.tool, offer.skill, plan.effects
    row.tool, row.tool_ref, row.tool_version, row.writes = offer.name, tool.ref, tool.version, effects.writes
    row.skill_version = skill.version if skill else None
    row.arguments = row.arguments if plan.arguments is None else plan.arguments
    allowable = effects.risky and not effects.always_asks
    row.card = {
        "title": tool.title,
        # A built-in tool's description speaks to the model, and its summary to the user.
        "description": "" if tool.is_built_in else tool.description,
        "summary": plan.summary,
        "skill": skill.file.name if skill else "",
        "look": plan.look and asdict(plan.look),
        "origin": effects.origin,
        "account": tool.account(user),
        "in_order": effects.in_order,
        "returns_outside": effects.returns_outside,
        "scopes": (["chat", "skill"] if row.skill_version else ["chat"]) if allowable else [],
    }


def judge(
    row: ToolCall,
    offer: Offer,
    plan: Plan,
    chat: Chat,
    facts: policy.ChatFacts,
    always_allowed: bool = False,
    earlier: Sequence[ToolCall] = (),
) -> None:
    """For a call that is listed and has valid arguments."""
    was_restored = row.card.get("restored", False)
    describe(row, offer, plan, chat.owner)
    may_repeat = row.writes and (was_restored or _may_repeat(row, chat, earlier if plan.effects.risky else ()))
    verdict = policy.decide(policy.Call(plan.effects, bool(row.arguments), always_allowed, may_repeat), facts)
    if facts.holds_outside_text:  # It would never apply.
        row.card["scopes"] = [scope for scope in row.card["scopes"] if scope != "chat"]
    row.state, row.due_at = CallState.PENDING, after(CONFIRMATION_SECONDS)
    in_page = isinstance(offer.tool, PageTool)  # The click that carries it out is its approval too.
    if need := offer.tool.need(chat.owner):
        row.waits_for, row.card["need"] = Wait.CONNECTION, asdict(need)
    elif offer.tool is ask_user:
        row.waits_for = Wait.ANSWER
    elif verdict is Verdict.RUN and not in_page:
        row.state, row.due_at, row.card["unasked"] = CallState.APPROVED, after(QUEUE_SECONDS), always_allowed
    else:
        cautions = [CAUTIONS.get(verdict), REPEAT_CAUTION if may_repeat else None]
        row.waits_for = Wait.BROWSER if in_page else Wait.APPROVAL
        row.card["caution"] = " ".join(_(each) for each in cautions if each)
    if was_restored:
        note_restore(row)


def note_restore(row: ToolCall) -> None:
    """For a call that was pending when a backup was made."""
    doubt = _("Skillhub was restored from a backup. If you approved this before, approving again does it twice.")
    others = row.card.get("caution", "").replace(doubt, "")
    row.card |= {"restored": True, "caution": f"{others} {doubt}".strip()}


def _may_repeat(row: ToolCall, chat: Chat, earlier: Sequence[ToolCall]) -> bool:
    """The very same call for this message. After an unknown outcome: the same later on, or any like it now."""
    made = (call for call in earlier if call.state in (CallState.DONE, *UNANSWERED) and call.tool_ref == row.tool_ref)
    unknown = ToolCall.objects.filter(turn__chat=chat, tool_ref=row.tool_ref, state=CallState.UNKNOWN)
    in_doubt = unknown.filter(Q(turn=row.turn_id) | Q(arguments=row.arguments))
    return any(call.arguments == row.arguments for call in made) or in_doubt.exists()


def refuse(row: ToolCall, reason: str) -> None:
    row.state, row.result, row.due_at = CallState.REFUSED, storable(f"Error: {reason}"), None
