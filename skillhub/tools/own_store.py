"""The user's calendar, reminders and contacts, each kept in Skillhub or on a DAV server that they chose."""

from dataclasses import dataclass
from typing import Any, TypeVar

from skillhub.accounts.models import User
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.models import Purpose
from skillhub.connectors.needs import Need
from skillhub.personal import permissions
from skillhub.personal.models import Kind
from skillhub.tools.connected import Service

S = TypeVar("S", bound=Service)


@dataclass(frozen=True)
class OwnStore:
    kind: Kind
    purpose: Purpose

    def service(self, shape: type[S], **rest: Any) -> S:
        return shape(need=self._need, account=self._account, server=self._server, **rest)

    def _need(self, user: User) -> Need | None:
        return permissions.need(user, self.kind) or collection.need(user, self.purpose)

    def _account(self, user: User) -> str:
        remote = collection.chosen(user, self.purpose)
        return remote.account if remote else "Skillhub"

    def _server(self, user: User) -> str:
        remote = collection.chosen(user, self.purpose)
        return remote.origin if remote else ""
