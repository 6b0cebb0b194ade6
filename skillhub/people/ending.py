"""Ends everything that a person has under way, or could start."""

from django.db import transaction
from django.db.models import Q

from skillhub.accounts.actions import end_sessions
from skillhub.accounts.models import User
from skillhub.chat import actions as chats
from skillhub.chat import states
from skillhub.chat.changes import changing
from skillhub.chat.models import CallState, Chat, ToolCall, Turn, TurnState
from skillhub.connectors.dav import actions as dav
from skillhub.connectors.models import ConsentRequest
from skillhub.connectors.oauth.actions import Revocation, disconnect
from skillhub.connectors.oauth.providers import PROVIDERS
from skillhub.shortcuts import actions as shortcuts
from skillhub.studio.models import Brief
from skillhub.teams.models import Invitation
from skillhub.tools.mcp import signing_in
from skillhub.transfer import actions as imports
from skillhub.transfer.models import Import, State

NOT_STARTED = (CallState.PENDING, CallState.APPROVED)


@transaction.atomic
def end_access(user: User) -> None:
    """For good: letting the person back in brings none of it back."""
    user.set_unusable_password()  # Sessions and reset links are signed with the password's hash.
    user.save(update_fields=["password"])
    end_sessions(user)
    user.tokens.all().delete()
    Invitation.objects.filter(Q(maker=user) | Q(email=user.email)).delete()
    ConsentRequest.objects.filter(user=user).delete()
    user.mcp_servers.update(awaited="")
    shortcuts.pause_all(user)
    _stop_chats(user)
    Brief.objects.filter(draft__owner=user).delete()
    for job in Import.objects.filter(owner=user).exclude(state=State.DISCARDED):
        imports.stop(job)
        imports.discard(job)


def _stop_chats(user: User) -> None:
    answering = Turn.objects.filter(chat__owner=user).exclude(state=TurnState.ENDED).values("chat")
    calls = ToolCall.objects.filter(turn__chat__owner=user, state__in=NOT_STARTED)
    for chat in Chat.objects.filter(Q(pk__in=answering) | Q(pk__in=calls.values("turn__chat"))).order_by("pk"):
        chats.stop(chat)
        with changing(chat.pk) as locked:
            # Stop knows only the last turn, and an earlier one can still have an approved call in the queue.
            states.settle(
                locked, ToolCall.objects.filter(turn__chat=chat), NOT_STARTED, CallState.CANCELLED, states.CANCELLED
            )


def revoke_grants(user: User) -> int:
    """Skillhub forgets them all. Returns how many were not withdrawn at their service too. It waits on the network."""
    servers = list(user.mcp_servers.filter(Q(uses_oauth=True) | Q(oauth_records__isnull=False)).distinct())
    kept = int(dav.disconnect(actor=user))
    for provider in PROVIDERS.values():
        kept += disconnect(provider, actor=user) not in (None, Revocation.DONE)
    for server in servers:
        kept += not signing_in.sign_out(server) and server.uses_oauth
    return kept
