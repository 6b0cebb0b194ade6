"""Picks up runs whose worker or message was lost, and removes old ones. Safe to repeat."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.core.lease import MAX_LOST_WORKERS, silent_since
from skillhub.core.queue import enqueue_on_commit
from skillhub.evals.models import Run, State

KEPT_FOR = timedelta(days=30)
SENT_AT_ONCE = 8


def sweep_test_runs() -> None:
    stalled = Run.objects.filter(state=State.RUNNING, touched_at__lt=silent_since())
    for pk, lost in stalled.values_list("pk", "lost_workers"):
        if lost + 1 >= MAX_LOST_WORKERS:
            problem = _("The worker stopped three times during these tests. Run them again.")
            stalled.filter(pk=pk).update(state=State.FAILED, problem=problem, worker=None)
        else:
            stalled.filter(pk=pk).update(state=State.QUEUED, worker=None, lost_workers=lost + 1)
    for is_own in (True, False):
        queued = Run.objects.filter(state=State.QUEUED, proposed__isnull=is_own).order_by("created_at")
        for pk in queued.values_list("pk", flat=True)[:SENT_AT_ONCE]:
            enqueue_on_commit("run_tests", str(pk))


def purge_old_test_runs() -> None:
    """A proposal keeps the last that finished, as the record of what its reviewer saw."""
    later = Run.objects.filter(proposed=OuterRef("proposed"), state=State.DONE, created_at__gt=OuterRef("created_at"))
    old = Run.objects.filter(Q(proposed=None) | Exists(later), created_at__lt=timezone.now() - KEPT_FOR)
    for pk in list(old.values_list("pk", flat=True)):
        Run.objects.filter(pk=pk).delete()
