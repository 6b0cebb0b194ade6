"""The instance that made a backup went on afterwards. What it was about to do, it may have done."""

from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.chat import states, tasks, verdicts
from skillhub.chat.changes import changing, update_turn
from skillhub.chat.models import IN_PROGRESS, UNANSWERED, CallState, Outcome, ToolCall, Turn, TurnState
from skillhub.monitoring.models import Process
from skillhub.shortcuts import progress, running
from skillhub.shortcuts.models import Cause, Shortcut, State
from skillhub.webapp.models import Push

BROKE_OFF = "Skillhub was restored from a backup that was made before this call had ended."


def settle_what_was_under_way() -> None:
    Process.objects.all().delete()
    Push.objects.all().delete()
    unanswered = ToolCall.objects.filter(state__in=UNANSWERED).values("turn")
    for turn in Turn.objects.exclude(state=TurnState.ENDED) | Turn.objects.filter(pk__in=unanswered):
        _settle_turn(turn)
    for shortcut in Shortcut.objects.filter(next_at__lte=timezone.now()).select_related("owner"):
        _pass_over(shortcut)


def _settle_turn(turn: Turn) -> None:
    with changing(turn.chat_id) as chat:
        for call in turn.calls.filter(state__in=IN_PROGRESS):
            states.settle(chat, turn.calls.filter(pk=call.pk), IN_PROGRESS, *tasks.broke_off(call, BROKE_OFF))
        pending = list(turn.calls.filter(state=CallState.PENDING))
        for call in pending:
            if call.writes:
                verdicts.note_restore(call)
                call.save(update_fields=["card"])
        if pending or turn.state == TurnState.ENDED:
            update_turn(chat, turn)
        else:  # Left to go on, the model could make calls that need no approval a second time.
            why = _("Skillhub was restored from a backup that was made during this answer. More of it may have run.")
            states.end(chat, turn, Outcome.INTERRUPTED, why)


def _pass_over(shortcut: Shortcut) -> None:
    due_at, schedule = shortcut.next_at, shortcut.schedule
    shortcut.next_at = schedule.next_after(timezone.now(), shortcut.zone) if schedule else None
    shortcut.save(update_fields=["next_at"])
    with speaking_to(shortcut.owner):
        why = _("Skillhub was restored from a backup. This run may have happened already, so it was not started.")
        running.add_run(shortcut, cause=Cause.SCHEDULE, state=State.FAILED, error=why, due_at=due_at)
        progress.tell(shortcut, _("“%(name)s” was passed over. %(error)s"), shortcut.get_absolute_url(), error=why)
