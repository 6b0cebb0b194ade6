"""What chats add to the audit log and to skills' counts. Arguments and results stay in the chat."""

from collections.abc import Sequence

from skillhub.accounts.models import User
from skillhub.audit import log, usage
from skillhub.audit.models import Event
from skillhub.chat import observing
from skillhub.chat.models import CallState, ToolCall

_COUNTED: dict[str, usage.Column] = {
    CallState.DENIED: "denials",
    **dict.fromkeys((CallState.FAILED, CallState.UNKNOWN, CallState.REFUSED), "errors"),
}


def _event(user: User, action: str, call: ToolCall, outcome: str) -> Event:
    # The name of a tool that does not exist is the model's own text, and could be anything from the chat.
    what = call.tool if call.tool_ref else ""
    return log.event(user, action, what, version=call.skill_version, outcome=outcome, call_id=call.pk)


def calls_ended(user: User, calls: Sequence[ToolCall]) -> None:
    observing.calls_ended(user.pk, calls)
    events = Event.objects.bulk_create([_event(user, "call.ended", call, call.state) for call in calls])
    for event in events:
        if column := _COUNTED.get(event.outcome):
            usage.count([event.skill_id], column)


def decided(user: User, call: ToolCall, outcome: str) -> None:
    _event(user, "decision.made", call, outcome).save()
