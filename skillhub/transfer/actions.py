from collections.abc import Iterable, Mapping

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core.errors import Conflict
from skillhub.core.queue import enqueue_on_commit
from skillhub.core.text import storable
from skillhub.transfer import access, addresses, choices, uploads
from skillhub.transfer.models import Choice, Chunk, Import, Item, State

MAX_UNFINISHED = 20
_TASKS = {State.READING.value: "read_import", State.IMPORTING.value: "apply_import"}


def start_download(url: str, *, actor: User) -> Import:
    _require_room(actor)
    job = Import.objects.create(owner=actor, label=addresses.label_of(url)[:200], is_download=True, address=url)
    queue(job.pk, job.state)
    return job


def start_upload(listing: uploads.Listing, contents: Iterable[bytes], *, actor: User) -> Import:
    """`contents` is the listed files, end to end."""
    _require_room(actor)
    label = storable(uploads.label_of(listing))[:200]
    job = Import.objects.create(owner=actor, label=label, state=State.RECEIVING, listing=listing)
    for data in contents:  # A transaction each, so that a large upload holds up no chat.
        Chunk.objects.create(job=job, data=data)
    _move(job, State.RECEIVING, State.READING)
    return job


def choose(items: QuerySet[Item], choice: Choice) -> None:
    """Items that do not offer this choice keep theirs."""
    items.filter(choices.offered(choice), job__state=State.READY).update(choice=choice)


@transaction.atomic
def choose_each(job: Import, chosen: Mapping[int, Choice]) -> None:
    for choice in set(chosen.values()):
        choose(job.items.filter(position__in=[at for at in chosen if chosen[at] == choice]), choice)


@transaction.atomic
def confirm(job: Import, chosen: Mapping[int, Choice] = {}) -> None:
    """Does nothing the second time."""
    choose_each(job, chosen)
    _move(job, State.READY, State.IMPORTING, confirmed=True, done=0, total=job.items.count(), lost_workers=0)


def stop(job: Import) -> None:
    """What has been imported so far stays."""
    Import.objects.filter(pk=job.pk, state=State.IMPORTING).update(state=State.DONE, worker=None)


def discard(job: Import) -> None:
    row = Import.objects.filter(pk=job.pk).exclude(state=State.IMPORTING)
    if not row.update(state=State.DISCARDED, address=""):
        raise Conflict(_("This import has already begun."))


def queue(import_id: object, state: str) -> None:
    enqueue_on_commit(_TASKS[state], str(import_id))


def _move(job: Import, before: State, after: State, **changes: int) -> None:
    if Import.objects.filter(pk=job.pk, state=before).update(state=after, touched_at=timezone.now(), **changes):
        queue(job.pk, after)


def _require_room(user: User) -> None:
    if access.unfinished_imports(user).count() >= MAX_UNFINISHED:
        raise Conflict(
            _("You have %(limit)s unfinished imports. Finish or discard one first.") % {"limit": MAX_UNFINISHED}
        )
