"""Keeps the rows in step with what a server lists, and records what the user makes of each tool."""

from collections.abc import Collection, Mapping
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors.needs import connected
from skillhub.core.errors import Conflict
from skillhub.skillformat import tool_key
from skillhub.tools import access as registry
from skillhub.tools.base import RESERVED_NAMES
from skillhub.tools.mcp import access, definitions
from skillhub.tools.mcp.errors import ServerFailed, SignInWanted
from skillhub.tools.mcp.models import SWITCHES, RemoteTool, Server
from skillhub.tools.mcp.signals import server_changed

Columns = dict[str, Any]


def refresh(server: Server) -> bool:
    """Says whether the server gave its list. If not, its row says why, and its tools stay as they were."""
    from skillhub.tools.mcp.remote import session

    try:
        listing = session.list_tools(server, settings.TOOL_SECONDS)
    except SignInWanted as refusal:
        server.unless_changed().update(turned_away=True, challenge=refusal.challenge, problem="")
        return False
    except ServerFailed as error:
        server.unless_changed().update(problem=str(error))
        return False
    known = dict(server.tools.values_list("remote_name", "seen_digest"))
    news = {
        name: definitions.as_seen(definition)
        for name, definition in listing.definitions.items()
        if known.get(name) != definitions.digest_of(definition)
    }
    problem = (
        ""
        if listing.complete
        else _("Its list goes on. Skillhub read the first %(count)s tools.") % {"count": len(listing.definitions)}
    )
    with transaction.atomic():
        lock_names(server.owner)
        state = {"turned_away": False, "challenge": "", "problem": problem, "protocol": listing.protocol}
        if server.unless_changed().update(listed_at=timezone.now(), **state):
            _record(server, listing.definitions.keys(), news, listing.complete)
    server_changed.send(Server, server=server)
    if server.turned_away:
        connected.send(Server, user=server.owner)
    return True


def _record(server: Server, listed: Collection[str], news: Mapping[str, Columns], complete: bool) -> None:
    rows = {row.remote_name: row for row in server.tools.defer("seen", "accepted")}
    vanished = [row.pk for name, row in rows.items() if name not in listed]
    server.tools.filter(pk__in=vanished, accepted_digest="").delete()
    if complete:
        server.tools.filter(pk__in=vanished).update(gone=True)  # Skills stay bound to it, in case it comes back.
    server.tools.filter(gone=True).exclude(pk__in=vanished).update(gone=False)
    for name in news.keys() & rows.keys():
        changed = server.tools.filter(pk=rows[name].pk).exclude(seen_digest=news[name]["seen_digest"])
        changed.update(**news[name], **definitions.trust_withdrawn())
    names = definitions.local_names(server.name, [name for name in news if name not in rows], _taken(server.owner))
    RemoteTool.objects.bulk_create(
        RemoteTool(server=server, remote_name=remote, name=name, key=tool_key(name), **news[remote])
        for remote, name in names.items()
    )


def lock_names(user: User) -> None:
    """Until the transaction ends, nobody else names a remote tool for this user."""
    User.objects.select_for_update(no_key=True).get(pk=user.pk)


def _taken(user: User) -> set[str]:
    names = (*RESERVED_NAMES, *(tool.name for tool in registry.all_tools(user)))
    return {*map(tool_key, names), *access.remote_tools(user).values_list("key", flat=True)}


def give_way(deleted: Server) -> None:
    """Renames those of its tools whose names were taken while it was deleted."""
    taken, rows = _taken(deleted.owner), list(deleted.tools.defer("seen", "accepted"))
    clashing = {row.remote_name: row.pk for row in rows if row.key in taken}
    for remote, name in definitions.local_names(deleted.name, clashing, taken | {row.key for row in rows}).items():
        deleted.tools.filter(pk=clashing[remote]).update(name=name, key=tool_key(name))


def awaiting_review(server: Server) -> QuerySet[RemoteTool]:
    return server.tools.filter(gone=False, problem="").exclude(seen_digest=F("accepted_digest"))


@transaction.atomic
def accept(server: Server, shown: Mapping[int, str]) -> bool:
    """Accepts each tool whose definition still has the digest that its page showed. Says whether all did."""
    for pk, digest in shown.items():
        as_shown = awaiting_review(server).filter(pk=pk, seen_digest=digest)
        name = as_shown.values_list("name", flat=True).first()
        if name and as_shown.update(accepted=F("seen"), accepted_digest=digest, **definitions.trust_withdrawn()):
            log.record(server.owner, "tool.accepted", name)
    server_changed.send(Server, server=server)
    return not awaiting_review(server).filter(pk__in=shown).exists()


@transaction.atomic
def set_switch(tool: RemoteTool, switch: str, on: bool, *, version: int) -> None:
    as_shown = RemoteTool.objects.filter(pk=tool.pk, version=version, seen_digest=F("accepted_digest"))
    if not as_shown.update(**{switch: on}):
        raise Conflict(_("This tool has changed since the page was loaded. Reload the page to see how."))
    log.record(tool.server.owner, "tool.switched", f"{tool.name}: {SWITCHES[switch]}, {'on' if on else 'off'}")
