"""Starting a check, and a worker's hold on it. Safe in several processes."""

import uuid
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from skillhub.core.queue import enqueue_on_commit
from skillhub.mirrors.models import IDLE, Mirror
from skillhub.transfer import lease


def start(row: QuerySet[Mirror], mirror_id: int) -> None:
    """Does nothing if it is being checked already."""
    idle = row.filter(pk=mirror_id, checking=False, paused=False, deleted_at=None)
    if idle.update(checking=True, touched_at=timezone.now()):
        queue(mirror_id)


def queue(mirror_id: int) -> None:
    enqueue_on_commit("check_mirror", mirror_id)


def ended(mirror: Mirror) -> dict[str, Any]:
    """The columns of a mirror whose check is over."""
    now = timezone.now()
    return IDLE | {"checked_at": now, "due_at": now + timedelta(minutes=mirror.minutes)}


class Lease(lease.Lease):
    """Held and renewed as an import's is. Pausing, editing or removing the mirror takes it away."""

    def __init__(self, mirror_id: int) -> None:
        me = uuid.uuid4()
        row: QuerySet[Any] = Mirror.objects.filter(pk=mirror_id, checking=True)
        if not row.filter(worker=None).update(worker=me, touched_at=timezone.now()):
            raise lease.LeaseLost
        self._mine = row.filter(worker=me)
        if not (mirror := Mirror.objects.select_related("team", "keeper").filter(pk=mirror_id).first()):
            raise lease.LeaseLost
        self.mirror = mirror
