import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import IO

from django.db import OperationalError, transaction
from django.utils.translation import gettext

from skillhub.accounts.locale import speaking_to
from skillhub.core import dialing
from skillhub.core.database import delete_some
from skillhub.core.lease import LeaseLost
from skillhub.core.queue import celery
from skillhub.core.text import storable
from skillhub.skillformat import SourceRefused
from skillhub.teams import blocks
from skillhub.transfer import downloads, uploads
from skillhub.transfer.applying import TRANSACTION_SECONDS, Applier
from skillhub.transfer.findings import Findings, Source
from skillhub.transfer.lease import Lease
from skillhub.transfer.models import BundledFile, Choice, Item, Kind, State
from skillhub.transfer.planning import Planned, Planner

log = logging.getLogger(__name__)


@celery.task(name="read_import")
def read_import(import_id: str) -> None:
    _run(import_id, State.READING, _read, then=State.READY)


@celery.task(name="apply_import")
def apply_import(import_id: str) -> None:
    _run(import_id, State.IMPORTING, _apply, then=State.DONE)


def _run(import_id: str, state: State, work: Callable[[Lease], None], *, then: State) -> None:
    try:
        lease = Lease(import_id, state)
    except LeaseLost:
        return
    with speaking_to(lease.job.owner):
        _work_under(lease, work, then)


def _work_under(lease: Lease, work: Callable[[Lease], None], then: State) -> None:
    try:
        with lease.in_turn():
            work(lease)
    except LeaseLost:
        lease.release()
    except SourceRefused as refusal:
        lease.end(State.FAILED, storable(str(refusal)))
    except OperationalError:
        raise  # The sweep hands it to a worker again.
    except Exception:
        log.exception("An import failed")
        lease.end(State.FAILED, gettext("Something went wrong inside Skillhub. The server's log has the details."))
    else:
        lease.end(then)


def _read(lease: Lease) -> None:
    job = lease.job
    while delete_some(job.items.all(), 50):  # A lost worker's.
        lease.renew()
    with tempfile.TemporaryFile() as spool:
        source = _source(lease, spool)
        findings = lease.held_during(lambda: Findings(source))
        lease.renew(done=0, total=findings.total)
        position = 0
        for batch in Planner(job.owner).in_batches(findings):
            for item, _ in batch:
                item.job, item.position = job, (position := position + 1)
            with transaction.atomic():
                lease.renew(done=position)
                Item.objects.bulk_create([item for item, _ in batch])
                bundled = [
                    BundledFile(item=item, path=path, data=files[path]) for item, files in batch for path in files
                ]
                BundledFile.objects.bulk_create(bundled, 20)
    if position == 1 and (only := job.items.filter(kind=Kind.FAILURE).first()):  # There is nothing to preview.
        raise SourceRefused(only.problem, only.line)


def _source(lease: Lease, spool: IO[bytes]) -> Source:
    job = lease.job
    if job.is_download:
        with dialing.refusing(blocks.for_user(job.owner).host):
            return lease.held_during(lambda: downloads.fetch(job.address))
    for chunk_id in job.chunks.order_by("pk").values_list("pk", flat=True):
        lease.renew()
        spool.writelines(job.chunks.filter(pk=chunk_id).values_list("data", flat=True))
    return uploads.source_in(spool, job.listing)


def _apply(lease: Lease) -> None:
    items = lease.job.items
    applier, pending, done = Applier(lease.job.owner), _pending(lease), items.exclude(outcome="").count()
    while True:
        # One transaction for the skills and the record of them, so that the next worker repeats nothing.
        with transaction.atomic():
            lease.renew(done=done)
            finished = applier.apply_some(pending)
            for item in finished:
                item.text = item.definition = ""
                item.save(update_fields=["outcome", "problem", "skill_id", "free_slug", "text", "definition"])
        if not finished:
            return
        done += len(finished)
        time.sleep(TRANSACTION_SECONDS / 2)  # SQLite's waiting writers only poll, so they need a gap to find.


def _pending(lease: Lease) -> Iterator[Planned]:
    waiting = lease.job.items.filter(outcome="")
    ids = list(waiting.values_list("pk", flat=True))
    for start in range(0, len(ids), 20):
        for item in Item.objects.filter(pk__in=ids[start : start + 20]):
            stored = item.files.values_list("path", "data") if item.manifest and item.choice != Choice.SKIP else ()
            yield Planned(item, {path: bytes(data) for path, data in stored})
