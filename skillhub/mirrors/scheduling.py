"""Starting a check, and a worker's hold on it. Safe in several processes."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from skillhub.core.lease import Hold, LeaseLost
from skillhub.core.queue import enqueue_on_commit
from skillhub.mirrors.models import IDLE, Mirror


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


class Lease(Hold):
    """Pausing, editing or removing the mirror takes it away."""

    def __init__(self, mirror_id: int) -> None:
        super().__init__(Mirror.objects.filter(pk=mirror_id, checking=True))
        self.take()
        if not (mirror := Mirror.objects.select_related("team", "keeper").filter(pk=mirror_id).first()):
            raise LeaseLost
        self.mirror = mirror
