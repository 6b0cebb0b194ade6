"""Turns with their steps and calls, for pages, the API and the prompt."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from skillhub.chat import reads
from skillhub.chat.models import IN_PROGRESS, Outcome, Step, ToolCall, Turn, TurnState

Status = Literal["running", "waiting", "idle", "failed"]


@dataclass(frozen=True)
class Entry:
    turn: Turn
    steps: list[tuple[Step, list[ToolCall]]]

    @property
    def calls(self) -> list[ToolCall]:
        return [call for _, calls in self.steps for call in calls]

    @property
    def awaiting_approval(self) -> list[ToolCall]:
        return [call for call in self.calls if call.awaits_approval]

    @property
    def answer(self) -> str:
        return "\n\n".join(step.text for step, _ in self.steps if step.text)

    @property
    def status(self) -> Status:
        """`waiting` means that nothing will happen until the user decides."""
        if self.turn.state == TurnState.ENDED:
            return "failed" if self.turn.outcome in (Outcome.FAILED, Outcome.INTERRUPTED) else "idle"
        calls = self.calls
        stands_still = any(call.state == "pending" for call in calls) and all(c.state not in IN_PROGRESS for c in calls)
        return "waiting" if self.turn.state == TurnState.WAITING and stands_still else "running"


def entries(turns: Iterable[Turn]) -> list[Entry]:
    """The turns are read first, so their steps and calls can be newer than they are, but never older."""
    found = {turn.pk: Entry(turn, []) for turn in turns}
    answered = frozenset(pk for pk, entry in found.items() if entry.turn.step > 1 or not entry.turn.writing)
    steps = reads.steps_of(answered) if answered else []
    calls: dict[tuple[int, int], list[ToolCall]] = defaultdict(list)
    for call in reads.calls_of(answered) if steps else ():
        call.turn = found[call.turn_id].turn
        calls[call.turn_id, call.step].append(call)
    for step in steps:
        entry = found[step.turn_id]
        # A step that was finished between the two reads would otherwise show beside its own draft.
        if step.number < entry.turn.step + (not entry.turn.writing):
            entry.steps.append((step, calls[step.turn_id, step.number]))
    return list(found.values())
