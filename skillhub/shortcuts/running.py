"""Starts a run, in a new chat."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from skillhub.audit import log
from skillhub.chat import actions as chats
from skillhub.chat.models import Chat, Turn, TurnState
from skillhub.core.errors import Conflict
from skillhub.library.routing import ready_for
from skillhub.shortcuts import actions
from skillhub.shortcuts.models import OPEN, Cause, Run, Shortcut

MAX_AT_ONCE, RUNS_KEPT = 10, 100


def run_now(shortcut: Shortcut, cause: Cause, given: str = "", request_id: UUID | None = None) -> Run:
    ready_for(shortcut.owner)  # Built before the lock is taken: a large library takes a while.
    with actions.changing(shortcut):
        if request_id and (earlier := shortcut.runs.filter(request_id=request_id).first()):
            return earlier
        if shortcut.deleted_at or not shortcut.owner.is_active:
            raise Conflict(_("This shortcut was deleted."))
        writing = Turn.objects.filter(state__in=(TurnState.RUNNABLE, TurnState.LEASED), chat__run__state__in=OPEN)
        if writing.filter(chat__run__shortcut__owner=shortcut.owner).count() >= MAX_AT_ONCE:
            busy = _("%(limit)s of your shortcuts are running. Wait for one to finish.")
            raise Conflict(busy % {"limit": MAX_AT_ONCE})
        return start(shortcut, cause, given, request_id=request_id)


@transaction.atomic
def start(
    shortcut: Shortcut, cause: Cause, given: str = "", *, request_id: UUID | None = None, due_at: datetime | None = None
) -> Run:
    """Inside `actions.changing`. Raises ValidationError, and leaves nothing, if it cannot start."""
    text = actions.message_for(shortcut, given)
    chat = chats.create_chat(actor=shortcut.owner, **actions.chat_settings(shortcut))
    # Anyone may have written what a link or a script passes in, so "always allow" does not count in this chat.
    is_outside = cause in (Cause.LINK, Cause.API) and given.strip() not in ("", shortcut.default_input.strip())
    Chat.objects.filter(pk=chat.pk).update(title=shortcut.name, holds_outside_text=is_outside)
    chats.send_message(chat, text)
    log.record(shortcut.owner, "shortcut.run", cause)
    return add_run(shortcut, chat=chat, cause=cause, request_id=request_id, due_at=due_at)


def add_run(shortcut: Shortcut, **columns: Any) -> Run:
    run = shortcut.runs.create(**columns)
    if oldest := shortcut.runs.values_list("pk", flat=True)[RUNS_KEPT:].first():
        shortcut.runs.filter(pk__lte=oldest).exclude(state__in=OPEN).delete()
    return run
