"""How long chats are kept."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from skillhub.accounts.models import Instance, User
from skillhub.audit.log import record
from skillhub.chat import indexing
from skillhub.chat.models import CallState, Chat, ToolCall, Turn, TurnState
from skillhub.core.undo import UNDO_PERIOD
from skillhub.files import trash
from skillhub.files.models import Attachment
from skillhub.people.batches import delete_all, ids_of

CHATS_AT_ONCE = 50


def kept_days() -> int | None:
    """None: for ever."""
    return Instance.objects.get().keep_chats_days


@transaction.atomic
def keep_chats_for(days: int | None, *, actor: User) -> None:
    if days != kept_days():
        Instance.objects.update(keep_chats_days=days)
        record(actor, "admin.retention_changed", f"{days} day{'s' * (days > 1)}" if days else "For ever")


def chats_past(days: int | None) -> QuerySet[Chat]:
    if days is None:
        return Chat.objects.none()
    answering = Turn.objects.filter(chat=OuterRef("pk")).exclude(state=TurnState.ENDED)
    # A call can outlast the answer that was stopped. Only unanswered calls have a `due_at`, and it has an index.
    calling = ToolCall.objects.filter(due_at__isnull=False, state=CallState.RUNNING).values("turn__chat")
    old = Chat.objects.filter(used_at__lt=timezone.now() - timedelta(days=days))
    return old.exclude(Exists(answering)).exclude(pk__in=calling)


def purge_old_chats() -> None:
    erased = sum(_erase_if_still_old(ids) for ids in ids_of(chats_past(kept_days()), CHATS_AT_ONCE))
    if erased:
        indexing.compact()
        record(None, "admin.old_chats_erased", f"{erased:,} chat{'s' * (erased > 1)}")
    for owner in User.objects.filter(pk__in=Attachment.objects.filter(is_sent=True).values("file__owner")):
        _drop_unused_attachments(owner)


@transaction.atomic
def _erase_if_still_old(ids: list[UUID]) -> int:
    # A new message takes its chat's lock too, so the second look sees it or it finds no chat.
    locked = list(Chat.objects.filter(pk__in=ids).select_for_update(skip_locked=True).values_list("pk", flat=True))
    _, counts = chats_past(kept_days()).filter(pk__in=locked).delete()
    return counts.get(Chat._meta.label, 0)


def _drop_unused_attachments(owner: User) -> None:
    """A message keeps its own copy of a file, which no page shows once the chat has gone. The file itself stays."""
    # Read before the turns: an attachment is marked as sent in the transaction that saves its turn.
    unused = set(map(str, Attachment.objects.filter(file__owner=owner, is_sent=True).values_list("pk", flat=True)))
    for holders in (Turn.objects.filter(chat__owner=owner), ToolCall.objects.filter(turn__chat__owner=owner)):
        for (snapshots,) in holders.exclude(attachments=[]).values_list("attachments"):
            unused -= {each["id"] for each in snapshots}
    if unused:
        delete_all(Attachment.objects.filter(pk__in=unused), 500)
        trash.empty(owner, up_to=timezone.now() - UNDO_PERIOD)
