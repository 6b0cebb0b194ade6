"""Adding, changing and deleting a server."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.core import guarded
from skillhub.core.errors import unique_or
from skillhub.core.undo import UNDO_PERIOD
from skillhub.tools import address
from skillhub.tools.mcp import catalogue, definitions, signing_in
from skillhub.tools.mcp.models import OAuthRecord, Server
from skillhub.tools.mcp.signals import server_changed


@dataclass(frozen=True)
class Details:
    name: str
    url: str = field(repr=False)
    headers: str = field(default="", repr=False)
    client_id: str = field(default="", repr=False)
    client_secret: str = field(default="", repr=False)


def add_server(details: Details, *, actor: User) -> Server:
    with _name_kept_unique(details.name):
        server = Server.objects.create(owner=actor, **_columns(details))
        log.record(actor, "connection.server_added", server.name)
    if not catalogue.refresh(server):
        server_changed.send(Server, server=server)
    return server


def change_server(server: Server, details: Details) -> None:
    columns = _columns(details)
    changed = {name for name, value in columns.items() if getattr(server, name) != value}
    voids_sign_in = bool(changed & {"url", "client_id"} or ("headers" in changed and details.headers))
    if voids_sign_in:
        columns |= {"awaited": "", "challenge": "", "uses_oauth": False}
    if "origin" in changed or ("client_id" in changed and server.client_id):
        columns |= {"issuer": "", "callback": ""}
    with _name_kept_unique(details.name):
        Server.objects.filter(pk=server.pk).update(revision=F("revision") + 1, **columns)
        log.record(server.owner, "connection.server_changed", details.name)
        if "url" in changed:  # It may be another server now, whatever its tools look like.
            server.tools.update(**definitions.trust_withdrawn())
    if voids_sign_in and server.uses_oauth:
        signing_in.sign_out(server)
    catalogue.refresh(Server.objects.get(pk=server.pk))


def delete_server(server: Server) -> None:
    with transaction.atomic():
        Server.objects.filter(pk=server.pk).update(deleted_at=timezone.now())
        log.record(server.owner, "connection.server_deleted", server.name)
    if server.uses_oauth:
        signing_in.sign_out(server)


def restore_server(server: Server) -> None:
    with _name_kept_unique(server.name):
        catalogue.lock_names(server.owner)
        if deleted := Server.objects.filter(pk=server.pk, deleted_at__isnull=False).first():
            catalogue.give_way(deleted)
            Server.objects.filter(pk=server.pk).update(deleted_at=None)
            log.record(server.owner, "connection.server_restored", server.name)
            server_changed.send(Server, server=server)


def purge_deleted_servers() -> None:
    """Also clears away sign-ins that were never finished."""
    Server.objects.filter(deleted_at__lt=timezone.now() - UNDO_PERIOD).delete()
    OAuthRecord.objects.filter(expires_at__lt=timezone.now()).delete()


def _name_kept_unique(name: str) -> AbstractContextManager[None]:
    return unique_or("name", _("You already have a server named %(name)s.") % {"name": name})


def _columns(details: Details) -> dict[str, Any]:
    checks: dict[str, Callable[[str], object]] = {"url": _check_address, "headers": address.read_headers}
    problems = {}
    for name, check in checks.items():
        try:
            check(getattr(details, name))
        except ValueError as error:
            problems[name] = str(error)
    if details.client_secret and not details.client_id:
        problems["client_id"] = _("Give the client id that this secret belongs to.")
    if problems:
        raise ValidationError(problems)
    return asdict(details) | {"origin": guarded.origin(details.url)}


def _check_address(url: str) -> None:
    if not guarded.origin(url):
        raise ValueError(
            _(
                "Give a whole address, such as https://mcp.example.com/mcp. Skillhub does not start servers by "
                "a command."
            )
        )
    if address.placeholders(url):
        raise ValueError(_("Replace {%(url)s} with your own value.") % {"url": address.placeholders(url)[0]})
    address.origin_of(url)
