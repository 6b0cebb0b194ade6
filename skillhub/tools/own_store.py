"""The user's calendar, reminders and contacts, each kept in Skillhub or on a DAV server that they chose."""

from dataclasses import dataclass

from skillhub.accounts.models import User
from skillhub.connectors.dav import collection
from skillhub.connectors.dav.models import Purpose
from skillhub.connectors.needs import Need
from skillhub.personal import permissions
from skillhub.personal.models import Kind


@dataclass(frozen=True)
class OwnStore:
    kind: Kind
    purpose: Purpose

    def need(self, user: User) -> Need | None:
        return permissions.need(user, self.kind) or collection.need(user, self.purpose)

    def account(self, user: User) -> str:
        remote = collection.chosen(user, self.purpose)
        return remote.account if remote else "Skillhub"

    def server(self, user: User) -> str:
        remote = collection.chosen(user, self.purpose)
        return remote.origin if remote else ""
