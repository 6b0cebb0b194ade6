"""Starts the checks that are due, and picks up those whose worker or message was lost. Safe to repeat."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.core.database import delete_some
from skillhub.core.lease import MAX_LOST_WORKERS, silent_since
from skillhub.core.undo import UNDO_PERIOD
from skillhub.mirrors import keepers, reports, scheduling
from skillhub.mirrors.models import Item, Mirror

STARTED_A_SWEEP = 20


def sweep_mirrors() -> None:
    keepers.pause_orphans(Mirror.objects.all())
    now = timezone.now()
    due = Mirror.objects.filter(due_at__lte=now, checking=False, paused=False, deleted_at=None)
    for mirror_id in due.order_by("due_at").values_list("pk", flat=True)[:STARTED_A_SWEEP]:
        scheduling.start(due, mirror_id)
    _recover()
    removed = Mirror.objects.filter(deleted_at__lt=now - UNDO_PERIOD)
    if not delete_some(Item.objects.filter(mirror__in=removed), 2000):
        delete_some(removed, 20)


def _recover() -> None:
    stalled = Mirror.objects.filter(checking=True, touched_at__lt=silent_since())
    for mirror in stalled.all():
        row, lost = stalled.filter(pk=mirror.pk), mirror.lost_workers + bool(mirror.worker)
        if lost < MAX_LOST_WORKERS:
            if row.update(worker=None, lost_workers=lost, touched_at=timezone.now()):
                scheduling.queue(mirror.pk)
            continue
        with keepers.speaking_to_keeper(mirror):
            problem = _("The worker stopped %(count)s times on this source. The next check tries again.") % {
                "count": lost
            }
        with transaction.atomic():
            if row.update(problem=problem, **scheduling.ended(mirror)):
                reports.report(mirror, problem)
