"""Starts the runs that are due. Safe in several processes at once."""

import logging
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.core.errors import TooMany, text_of
from skillhub.library.routing import ready_for
from skillhub.shortcuts import actions, progress, running
from skillhub.shortcuts.models import OPEN, Cause, Run, Shortcut, State
from skillhub.shortcuts.schedules import Repeat

log = logging.getLogger(__name__)
BATCH = 50  # A round. Everyone's nine o'clock then reaches the model in waves.


def sweep_shortcuts() -> None:
    progress.catch_up(Run.objects.all())
    due = Shortcut.objects.filter(next_at__lte=timezone.now()).select_related("owner").order_by("next_at")
    for shortcut in due[:BATCH]:
        ready_for(shortcut.owner)
        _fire(shortcut)


def follow_zones() -> None:
    for shortcut in Shortcut.objects.exclude(next_at=None).exclude(zone=F("owner__time_zone")).order_by():
        with actions.changing(shortcut):
            _follow_zone(shortcut)


def _follow_zone(shortcut: Shortcut) -> None:
    """The run to come keeps its day and time on the clock, so that a journey neither repeats nor loses one."""
    zone, schedule = shortcut.owner.time_zone, shortcut.schedule
    if shortcut.next_at and schedule and zone != shortcut.zone:
        if schedule.repeat != Repeat.HOURLY:
            on_the_clock = shortcut.next_at.astimezone(ZoneInfo(shortcut.zone))
            shortcut.next_at = on_the_clock.replace(tzinfo=ZoneInfo(zone)).astimezone(UTC)
        shortcut.zone = zone
        shortcut.save(update_fields=["next_at", "zone"])


def _fire(shortcut: Shortcut) -> None:
    """The next time and the run are saved in one transaction, so a crash leaves both or neither."""
    with actions.changing(shortcut), speaking_to(shortcut.owner):
        _follow_zone(shortcut)
        now, due_at, schedule = timezone.now(), shortcut.next_at, shortcut.schedule
        if not (due_at and schedule) or due_at > now:  # Another process came first.
            return
        if not shortcut.owner.is_active:
            actions.pause_all(shortcut.owner)
            return
        shortcut.next_at = schedule.next_after(now, shortcut.zone)  # From now: however many were missed, one runs.
        shortcut.save(update_fields=["next_at"])
        if unfinished := shortcut.runs.filter(cause=Cause.SCHEDULE, state__in=OPEN).exclude(chat=None).first():
            _skip(shortcut, unfinished, due_at)
        elif error := _start(shortcut, due_at):
            running.add_run(shortcut, cause=Cause.SCHEDULE, state=State.FAILED, error=error, due_at=due_at)
            progress.note_failure(shortcut, error, shortcut.get_absolute_url())


def _start(shortcut: Shortcut, due_at: datetime) -> str:
    """Why it could not start, if so."""
    try:
        running.start(shortcut, Cause.SCHEDULE, due_at=due_at)
    except (ValidationError, TooMany) as error:
        return text_of(error)
    except Exception:  # Left due, it would stand before everyone else's in each round.
        log.exception("A scheduled run could not start")
        return _("Skillhub could not start it. The server’s log says why.")
    return ""


def _skip(shortcut: Shortcut, unfinished: Run, due_at: datetime) -> None:
    if not shortcut.runs.filter(state=State.SKIPPED, pk__gt=unfinished.pk).update(times=F("times") + 1):
        running.add_run(shortcut, cause=Cause.SCHEDULE, state=State.SKIPPED, due_at=due_at)
        text = _("“%(name)s” is skipped until its last run has ended.")
        progress.tell(shortcut, text, reverse("chat:show", args=[unfinished.chat_id]))
