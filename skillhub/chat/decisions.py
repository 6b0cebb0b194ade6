"""What a user can do with a call that waits."""

import json
from collections.abc import Iterable
from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.accounts.models import User
from skillhub.chat import access, auditing, permissions, states, verdicts
from skillhub.chat.changes import after, changing, update_turn
from skillhub.chat.models import CallState, Chat, ToolCall, Wait
from skillhub.chat.toolbox import Toolbox
from skillhub.core.errors import Conflict
from skillhub.core.queue import enqueue_on_commit
from skillhub.core.text import storable
from skillhub.engine.schema import Json, read_arguments
from skillhub.tools.base import ToolError
from skillhub.tools.device.base import PageTool

MAX_ANSWER = 10_000
ALREADY_DECIDED = gettext_noop("This request was already answered, or has expired.")


def _waiting(call: ToolCall, wait: Wait) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(pk=call.pk, state=CallState.PENDING, waits_for=wait)


def approve_call(call: ToolCall, arguments: Json | None = None, always: permissions.Scope | None = None) -> None:
    """With `arguments`, the user's version runs instead of the model's."""
    if call.awaits_browser:
        raise ValidationError(_("This is done on the user’s device. Use its card in the chat, or send a reply."))
    if call.state == CallState.PENDING and not call.awaits_approval:
        why = _("This is a question: give an answer.") if call.waits_for == Wait.ANSWER else call.card["need"]["why"]
        raise ValidationError(why)
    pending = _waiting(call, Wait.APPROVAL)
    edits = {} if arguments is None or not pending.exists() else _edits(call, arguments)
    with changing(call.turn.chat_id) as chat:
        _approve(chat, call, pending, "edited" if edits.get("edited") else "approved", **edits)
        if always:
            permissions.always_allow(chat, call, always)


def _approve(chat: Chat, call: ToolCall, pending: QuerySet[ToolCall], outcome: str, **columns: object) -> None:
    now, due_at = timezone.now(), after(states.QUEUE_SECONDS)
    if not pending.update(state=CallState.APPROVED, decided_at=now, queued_at=now, due_at=due_at, **columns):
        raise Conflict(_(ALREADY_DECIDED))
    auditing.decided(chat.owner, call, outcome)
    update_turn(chat, call.turn)
    enqueue_on_commit("run_call", str(call.pk))


def _edits(call: ToolCall, arguments: Json) -> Json:
    proposed = _as_text(call.arguments)
    if _as_text(arguments) == proposed:
        return {}
    try:
        arguments = read_arguments(json.dumps(arguments))
        offer = Toolbox(call.turn.chat, call.turn).offer_for(call)
        plan = offer.tool.checked_plan(call.turn.chat.owner, arguments)
    except ValueError as error:
        raise ValidationError({"arguments": _("The arguments cannot be used: %(error)s.") % {"error": error}}) from None
    except ToolError as error:
        raise ValidationError({"arguments": str(error)}) from None
    call.arguments, account = arguments, call.card.get("account")
    verdicts.describe(call, offer, plan, call.turn.chat.owner)
    call.card["account"] = account  # The one that the user was shown.
    edited = call.edited or _as_text(call.arguments) != proposed
    return {"arguments": call.arguments, "edited": edited, "writes": call.writes, "card": call.card}


def _as_text(arguments: Json) -> str:
    """For comparing, because Python takes 1 and true for equal."""
    return json.dumps(arguments, sort_keys=True)


def deny_call(call: ToolCall) -> None:
    result = states.DENIED if call.waits_for == Wait.APPROVAL else states.DECLINED[Wait(call.waits_for)]
    result = states.NOT_PERMITTED if call.lacks_permission else result
    _end(call, ToolCall.objects.filter(pk=call.pk), CallState.DENIED, result)


def answer_question(call: ToolCall, answer: str) -> None:
    if call.waits_for != Wait.ANSWER:
        raise ValidationError({"answer": _("This call asks no question.")})
    if not answer.strip():
        raise ValidationError({"answer": _("Choose an answer, or write one.")})
    if len(answer) > MAX_ANSWER:
        raise ValidationError(
            {
                "answer": _("An answer can have %(limit)s characters. Send a message instead.")
                % {"limit": f"{MAX_ANSWER:,}"}
            }
        )
    answer = storable(answer.strip())
    card = call.card | {"answer": answer}
    _end(call, _waiting(call, Wait.ANSWER), CallState.DONE, states.ANSWERED + answer, card=card)


def take_reply(call: ToolCall, reply: Json) -> None:
    """What came of a call in the browser. Nothing of it is kept unless the chat may still make that call."""
    if call.state == CallState.PENDING and call.waits_for in (Wait.APPROVAL, Wait.ANSWER):
        raise ValidationError(_("This call is not carried out on the user’s device."))
    pending, owner = _waiting(call, Wait.BROWSER), call.turn.chat.owner
    if not pending.exists():
        raise Conflict(_(ALREADY_DECIDED))
    if not (tool := _still_allowed(call)):
        look_again(call)
        raise Conflict(_("This call is no longer allowed, so the reply was not kept."))
    with transaction.atomic():  # Of two tabs, the loser's photo is not kept either.
        kept = tool.accept(owner, call.arguments, reply)
        with changing(call.turn.chat_id) as chat:
            _approve(chat, call, pending, "answered", reply=kept)


def _still_allowed(call: ToolCall) -> PageTool | None:
    toolbox = Toolbox(call.turn.chat, call.turn)
    try:
        tool = toolbox.offer_for(call).tool
    except ToolError:
        return None
    assert isinstance(tool, PageTool)
    return None if toolbox.objection(tool, tool.effects) or tool.need(call.turn.chat.owner) else tool


def _end(call: ToolCall, row: QuerySet[ToolCall], state: CallState, result: str, **columns: object) -> None:
    with changing(call.turn.chat_id) as chat:
        auditing.decided(chat.owner, call, "denied" if state == CallState.DENIED else "answered")
        if not states.settle(chat, row, [CallState.PENDING], state, result, decided_at=timezone.now(), **columns):
            raise Conflict(_(ALREADY_DECIDED))
        states.go_on_if_answered(chat, call.turn_id)


@transaction.atomic
def decide_together(calls: Iterable[ToolCall], *, approve: bool) -> None:
    """One that was decided in the meantime stays as it is."""
    for call in calls:
        with suppress(Conflict):
            if call.awaits_approval:
                (approve_call if approve else deny_call)(call)


def look_again(waiting: ToolCall) -> None:
    """Decides a call afresh once what it needs may have come or gone. Days may have passed, so a risky one asks."""
    with changing(waiting.turn.chat_id) as chat:
        undecided = ToolCall.objects.filter(state=CallState.PENDING, waits_for__in=(Wait.CONNECTION, Wait.BROWSER))
        if not (call := undecided.filter(pk=waiting.pk).select_related("turn").first()):
            return
        try:
            toolbox = Toolbox(chat, call.turn)
            offer = toolbox.offer_for(call)
            plan = offer.tool.plan(chat.owner, call.arguments)
            if objection := toolbox.objection(offer.tool, plan.effects):
                raise ToolError(objection)
            verdicts.judge(call, offer, plan, chat, verdicts.facts_of(chat))
        except ToolError as error:
            verdicts.refuse(call, str(error))
            auditing.calls_ended(chat.owner, [call])
        call.decided_at, call.queued_at = None, timezone.now()
        call.save()
        if call.state == CallState.APPROVED:
            enqueue_on_commit("run_call", str(call.pk))
        states.go_on_if_answered(chat, call.turn_id)


def look_again_at_all(user: User, wait: Wait) -> None:
    for call in access.own_calls(user).filter(state=CallState.PENDING, waits_for=wait):
        look_again(call)
