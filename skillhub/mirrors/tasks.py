import logging
import threading
from contextlib import suppress

from django.conf import settings
from django.db import OperationalError
from django.utils.translation import gettext_noop

from skillhub.core.lease import LeaseLost
from skillhub.core.queue import celery, stopping
from skillhub.core.text import storable
from skillhub.mirrors import keepers
from skillhub.mirrors.models import Mirror
from skillhub.mirrors.scheduling import Lease
from skillhub.skillformat import SourceRefused

log = logging.getLogger(__name__)
# A check may hold a whole download in memory, and the worker has hundreds of threads.
_turns = threading.Semaphore(3)


@celery.task(name="check_mirror")
def check_mirror(mirror_id: int) -> None:
    if not any(not stopping.is_set() and _turns.acquire(timeout=1) for _ in range(int(settings.LEASE_SECONDS) + 1)):
        return  # The sweep queues it again.
    try:
        keepers.pause_orphans(Mirror.objects.filter(pk=mirror_id))
        with suppress(LeaseLost):
            _run(Lease(mirror_id))
    finally:
        _turns.release()


def _run(lease: Lease) -> None:
    from skillhub.mirrors.checking import check, finish  # It imports dulwich.

    try:
        with keepers.speaking_to_keeper(lease.mirror):
            check(lease)
    except LeaseLost:
        lease.release()
    except SourceRefused as refusal:
        finish(lease, storable(str(refusal)))
    except OperationalError:
        raise  # The sweep hands it to a worker again.
    except Exception:
        log.exception("Checking a source failed")
        finish(lease, gettext_noop("Something went wrong inside Skillhub. The server's log has the details."))
