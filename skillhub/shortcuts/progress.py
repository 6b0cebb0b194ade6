"""Keeps each run's state in step with its chat, and tells the user about the scheduled ones."""

from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.accounts.notifications import notify
from skillhub.chat import transcript
from skillhub.chat.models import Outcome, Turn
from skillhub.shortcuts import actions
from skillhub.shortcuts.models import OPEN, Cause, Run, Shortcut, State

BATCH, MAX_FAILURES = 200, 5


def first_entry(run: Run) -> transcript.Entry | None:
    """None once its chat has been erased."""
    return next(iter(transcript.entries(Turn.objects.filter(chat=run.chat_id)[:1])), None) if run.chat_id else None


def catch_up(runs: QuerySet[Run]) -> None:
    """Only a chat that has changed is read, so a run that waits for days costs nothing."""
    behind = runs.filter(Q(chat=None) | Q(chat__revision__gt=F("seen")), state__in=OPEN)
    for run in behind.select_related("shortcut", "chat").order_by("pk")[:BATCH]:
        _catch_up(run)


def _catch_up(run: Run) -> None:
    entry, shortcut = first_entry(run), run.shortcut
    state = _state_of(entry)
    step = entry.turn.step if entry and state == State.WAITING else run.told_step
    now = {"state": state, "seen": run.chat.revision if run.chat else 0, "told_step": step}
    error = entry.turn.error if entry else ""
    with actions.changing(shortcut), speaking_to(shortcut.owner):
        # Every process looks. The one that moves the row is the one that tells.
        moved = Run.objects.filter(pk=run.pk, seen=run.seen, state__in=OPEN).update(**now, error=error)
        if not moved or run.cause != Cause.SCHEDULE or not run.chat_id:
            return
        path = reverse("chat:show", args=[run.chat_id])
        if state == State.WAITING and step != run.told_step:
            tell(shortcut, _("“%(name)s” waits for you."), path)
        elif state == State.DONE:
            Shortcut.objects.filter(pk=shortcut.pk).update(failures=0)
            tell(shortcut, _("“%(name)s” has finished."), path)
        elif state == State.FAILED:
            note_failure(shortcut, error, path)


def _state_of(entry: transcript.Entry | None) -> State:
    if not entry or entry.turn.outcome == Outcome.STOPPED:
        return State.STOPPED
    return State.DONE if entry.status == "idle" else State(entry.status)


def note_failure(shortcut: Shortcut, error: str, path: str) -> None:
    """Inside `actions.changing`."""
    shortcut.failures += 1
    if shortcut.failures >= MAX_FAILURES and shortcut.next_at:
        shortcut.paused, shortcut.next_at = True, None
        text = _("“%(name)s” failed %(count)s times in a row, so its schedule is paused. %(error)s")
        tell(shortcut, text, shortcut.get_absolute_url(), count=shortcut.failures, error=error)
    else:
        tell(shortcut, _("“%(name)s” failed. %(error)s"), path, error=error)
    shortcut.save(update_fields=["failures", "paused", "next_at"])


def tell(shortcut: Shortcut, text: str, path: str, **facts: object) -> None:
    """Never with the answer: a notification can show on a locked screen."""
    if shortcut.owner.is_active:
        notify([shortcut.owner_id], text % {"name": shortcut.name, **facts}, path)
