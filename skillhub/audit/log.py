"""Writes the audit log, in the transaction that makes the change."""

from typing import Any, Protocol

from skillhub.accounts.models import User
from skillhub.audit.models import Event


class Version(Protocol):
    """A version of a skill, which this package knows nothing else about."""

    @property
    def skill(self) -> Any: ...

    @property
    def number(self) -> int: ...


def event(actor: User | None, action: str, what: str = "", *, version: Version | None = None, **columns: Any) -> Event:
    """`action` is such as "skill.saved". Administrators read `what`, so it is a name and never content."""
    kind, _, verb = action.partition(".")
    if version:
        skill = version.skill
        about = {"skill_id": skill.pk, "skill_name": skill.name, "skill_version": version.number or None}
        columns = {"team_id": skill.team_id, **about, **columns}
    return Event(user=actor, kind=kind, action=verb, what=what[:300], **columns)


def record(actor: User | None, action: str, what: str = "", *, version: Version | None = None, **columns: Any) -> None:
    event(actor, action, what, version=version, **columns).save()
