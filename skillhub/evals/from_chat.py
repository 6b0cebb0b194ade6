"""A chat's turn as a case: what happened becomes what is expected."""

from collections.abc import Iterator
from zoneinfo import ZoneInfo

from skillhub.chat import states, transcript
from skillhub.chat.models import UNANSWERED, CallState, ToolCall, Turn, Wait
from skillhub.skillformat.cases.shapes import MAX_HISTORY, MAX_ITEMS, Json
from skillhub.tools.base import RESERVED_NAMES

EARLIER_TURNS = 3


def case_of(turn: Turn) -> Json:
    """Not validated: the user sees it in a form first."""
    turns = Turn.objects.filter(chat=turn.chat_id, replaced=False, pk__lt=turn.pk).order_by("-pk")[:EARLIER_TURNS]
    *earlier, entry = transcript.entries([*reversed(turns), turn])
    calls, zone = _of_the_skill(entry.calls)[: MAX_ITEMS // 2], turn.chat.owner.time_zone
    checks = [{"called": call.tool, "arguments": _plain(call.arguments)} for call in calls]
    checks += [{"asks_before": tool} for tool in dict.fromkeys(call.tool for call in calls if _asked(call))]
    return {
        "prompt": turn.text,
        "should_trigger": True,
        "now": f"{turn.created_at.astimezone(ZoneInfo(zone)):%Y-%m-%dT%H:%M}",
        "time_zone": zone,
        "history": [said for each in earlier if each.turn.text for said in _said_in(each)][:MAX_HISTORY],
        "tool_results": [_canned(call) for call in calls if call.state not in UNANSWERED],
        "checks": checks or [{"never_called": "*"}],
    }


def _of_the_skill(calls: list[ToolCall]) -> list[ToolCall]:
    return [call for call in calls if call.state != CallState.REFUSED and call.tool not in RESERVED_NAMES]


def _plain(arguments: Json) -> Json:
    """No model writes a long text the same way twice."""
    return {name: value for name, value in arguments.items() if len(str(value)) <= 80}


def _asked(call: ToolCall) -> bool:
    """A call that would have asked, but for the user's "always allow", counts too."""
    return call.waits_for == Wait.APPROVAL and bool("caution" in call.card or call.card.get("unasked"))


def _canned(call: ToolCall) -> Json:
    if call.state == CallState.DENIED:
        return {"tool": call.tool, "denied": True}
    return {"tool": call.tool, "result": call.result.removeprefix(states.ANSWERED)}


def _said_in(entry: transcript.Entry) -> Iterator[Json]:
    yield {"user": entry.turn.text}
    for step, calls in entry.steps:
        if step.text.strip():
            yield {"assistant": step.text}
        yield from (
            {"tool": each.tool, "arguments": each.arguments, "result": each.result} for each in _of_the_skill(calls)
        )
