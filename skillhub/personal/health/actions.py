import zlib
from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit.log import record
from skillhub.core.errors import Conflict
from skillhub.core.queue import enqueue_on_commit
from skillhub.core.text import storable
from skillhub.personal.health import access
from skillhub.personal.health.models import Chunk, Import, State, Summary

CHUNK_BYTES, MAX_UNFINISHED, MAX_IMPORTS = 2**20, 5, 500


def start_import(name: str, read: Callable[[int], bytes], *, actor: User) -> Import:
    with access.locked(actor.pk):
        _require_room(actor)
        job = Import.objects.create(owner=actor, name=storable(name)[-200:])
    receiving = Import.objects.filter(pk=job.pk, state=State.RECEIVING)
    try:
        while data := read(CHUNK_BYTES):
            job.size += len(data)
            data = zlib.compress(data, 1)  # An export shrinks to a twentieth, and zlib lets other threads run.
            with access.locked(actor.pk):  # A transaction each, so that a large upload holds up no chat.
                if not receiving.update(touched_at=timezone.now()):
                    raise Conflict(_("The upload was cancelled."))
                Chunk.objects.create(job=job, data=data)
        if not job.size:
            raise ValidationError(_("The file is empty."))
    except Exception:
        receiving.update(state=State.DISCARDED)
        raise
    receiving.update(state=State.WORKING, size=job.size, touched_at=timezone.now())
    queue(job.pk)
    return job


def _require_room(user: User) -> None:
    if Import.objects.filter(owner=user, state__in=[State.RECEIVING, State.WORKING]).count() >= MAX_UNFINISHED:
        raise Conflict(_("%(count)d imports are under way. Wait for one to end.") % {"count": MAX_UNFINISHED})
    if access.own_imports(user).count() >= MAX_IMPORTS:
        raise Conflict(_("You have %(count)d imports, the most allowed. Erase some first.") % {"count": MAX_IMPORTS})


def queue(import_id: object) -> None:
    enqueue_on_commit("import_health", str(import_id))


def delete(imports: QuerySet[Import], *, actor: User, for_good: bool = False) -> None:
    """Cancels those under way. Finished ones stop counting at once, and can be brought back for a while."""
    with access.locked(actor.pk):
        done = imports.filter(state=State.DONE)
        if done.filter(deleted_at=None).update(deleted_at=timezone.now()):
            Summary.objects.filter(owner=actor).delete()
            record(actor, "account.health_deleted")
        (imports if for_good else imports.exclude(state=State.DONE)).update(state=State.DISCARDED, worker=None)


def delete_everything(*, actor: User, for_good: bool = False) -> None:
    delete(Import.objects.filter(owner=actor), actor=actor, for_good=for_good)


def restore(imports: QuerySet[Import], *, actor: User) -> None:
    with access.locked(actor.pk):
        if imports.filter(state=State.DONE).exclude(deleted_at=None).update(deleted_at=None):
            record(actor, "account.health_restored")
