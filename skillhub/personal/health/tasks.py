"""Imports a file. Child processes do the work, so that it takes neither the chats' time nor their memory."""

import hashlib
import logging
import os
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from typing import IO, Any

import orjson
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.locale import speaking_to
from skillhub.accounts.notifications import notify
from skillhub.audit.log import record
from skillhub.core.database import delete_some, release_connection
from skillhub.core.errors import Conflict
from skillhub.core.lease import Hold, LeaseLost
from skillhub.core.queue import celery, stopping
from skillhub.files import child
from skillhub.personal.health import access, actions, summaries
from skillhub.personal.health.models import Block, Chunk, Import, State
from skillhub.personal.health.samples import Piece, pieces_in

log = logging.getLogger(__name__)
SECONDS, MEMORY, BLOCKS_AT_ONCE = 3600, 2**29, 100
UNPACKED, READ, STORED = 5, 85, 90  # Percent, at the end of each stage.
_children = threading.Semaphore(2)


@celery.task(name="import_health")
def import_health(import_id: str) -> None:
    """One that must wait its turn is sent again by the import before it, or by the sweep."""
    job = Import.objects.filter(pk=import_id, state=State.WORKING).select_related("owner").first()
    if not job or not _children.acquire(blocking=False):
        return
    try:
        if not (work := _Work(job)).claim():
            return
        with speaking_to(job.owner):
            work.run()
    finally:
        _children.release()
    if not stopping.is_set() and (waiting := Import.objects.filter(owner=job.owner, state=State.WORKING).last()):
        actions.queue(waiting.pk)


class _Work(Hold):
    def __init__(self, job: Import) -> None:
        super().__init__(Import.objects.filter(pk=job.pk, state=State.WORKING))
        self._job, self._renewed = job, time.monotonic()

    def claim(self) -> bool:
        """One import of a user at a time, so that each can say what it added."""
        working = Import.objects.filter(owner=self._job.owner, state=State.WORKING)
        with access.locked(self._job.owner_id):
            if working.exclude(worker=None).exists():
                return False
            return bool(working.filter(pk=self._job.pk).update(worker=self._me, touched_at=timezone.now(), percent=0))

    def run(self) -> None:
        try:
            # These files have no name, so not even a crash leaves them on the disk.
            with tempfile.TemporaryFile() as pieces:
                if "problem" in (found := self._read(pieces)):
                    self._fail(found["problem"])
                else:
                    self._store(pieces_in(pieces))
                    self._finish(found)
        except LeaseLost:
            self.release()
            return
        except (child.Refused, Conflict):
            self._fail({"cause": "too_much"})
        except OSError as error:
            log.error("A health import failed: %s", error)
            self._fail({"cause": "disk"})
        while delete_some(Chunk.objects.filter(job=self._job).exclude(job__state=State.WORKING), 5):
            pass

    def _beat(self, percent: float = STORED) -> None:
        if time.monotonic() - self._renewed > 0.5:
            self.renew(percent=int(percent))
            self._renewed = time.monotonic()
            release_connection()

    def _read(self, pieces: IO[bytes]) -> child.Json:
        with tempfile.TemporaryFile() as upload:
            for chunk_id in list(self._job.chunks.order_by("pk").values_list("pk", flat=True)):
                if not (chunk := Chunk.objects.filter(pk=chunk_id).first()):
                    raise LeaseLost
                upload.write(zlib.decompress(chunk.data))
                self._beat(UNPACKED * upload.tell() / self._job.size)
            upload.seek(0)
            reached = 0

            def heartbeat() -> None:
                nonlocal reached
                position = os.lseek(upload.fileno(), 0, os.SEEK_CUR)  # The child's own. A zip is first read at its end.
                reached = max(reached, position) if position < self._job.size else reached
                self._beat(UNPACKED + (READ - UNPACKED) * reached / self._job.size)

            job = {"upload": upload.fileno(), "pieces": pieces.fileno(), "zone": self._job.owner.time_zone}
            limits: dict[str, Any] = {"seconds": SECONDS, "memory": MEMORY, "heartbeat": heartbeat}
            return child.run(f"{__package__}.reading", job, files=[upload, pieces], **limits)

    def _store(self, pieces: Iterator[Piece]) -> None:
        blocks = Block.objects.filter(owner=self._job.owner)
        while batch := {each.digest: each for each in map(self._block, islice(pieces, BLOCKS_AT_ONCE))}:
            with access.locked(self._job.owner_id):
                self.renew(percent=READ)
                known = dict(blocks.filter(digest__in=batch).values_list("digest", "pk"))
                new = Block.objects.bulk_create(block for digest, block in batch.items() if digest not in known)
                self._job.blocks.add(*known.values(), *new)
            time.sleep(0.01)  # SQLite's waiting writers poll, and would never find the lock free.

    def _block(self, piece: Piece) -> Block:
        digest = hashlib.sha256(orjson.dumps([*piece.series, piece.period]) + piece.data).hexdigest()
        return Block(
            owner=self._job.owner, digest=digest, period=piece.period, data=piece.data, **piece.series._asdict()
        )

    def _finish(self, found: child.Json) -> None:
        job, user = self._job, self._job.owner
        job.made_at = datetime.fromtimestamp(found["made_at"], UTC) if found["made_at"] else job.created_at
        job.is_whole, job.spans, job.units = found["is_whole"], found["spans"], found["units"]
        before = summaries.of(user, self._beat)
        imports = summaries.ranked([job, *before.imports])
        after = summaries.worked_out(user.time_zone, imports, self._beat)
        report = {name: found[name] for name in ("samples", "skipped", "ignored")}
        report |= summaries.difference(before.metrics, after)
        facts = {name: getattr(job, name) for name in ("made_at", "is_whole", "spans", "units")}
        with access.locked(user.pk):
            self.renew(state=State.DONE, worker=None, percent=100, report=report, **facts)
            summaries.keep(user, imports, after)
            record(user, "account.health_imported")
            notify([user.pk], _("%(name)s was imported into Health.") % {"name": job.name}, "/health")

    def _fail(self, problem: child.Json) -> None:
        with access.locked(self._job.owner_id):
            if self._mine.update(state=State.FAILED, worker=None, problem=problem, touched_at=timezone.now()):
                text = _("%(name)s could not be imported into Health.") % {"name": self._job.name}
                notify([self._job.owner_id], text, "/health")
