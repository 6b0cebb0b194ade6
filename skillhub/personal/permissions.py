"""The one-time permission that each kind of personal data needs."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors.needs import Need, connected, withdrawn
from skillhub.core.prepared import prepared_first
from skillhub.personal.models import Kind, Permission

# What saying yes means, for the card and the Privacy page.
MEANINGS = {
    Kind.CALENDAR: _("This lets skills read your events, and ask to add, change or delete one."),
    Kind.REMINDERS: _("This lets skills read your reminders, and ask to add, change, complete or delete one."),
    Kind.CONTACTS: _("This lets skills look up your contacts, and ask to add, change or delete one."),
    Kind.HEALTH: _("This lets skills read the health data that you imported. They cannot change it."),
    Kind.CLIPBOARD: _("This lets skills ask to read your clipboard or copy to it. You click each time."),
    Kind.LOCATION: _("This lets skills ask where you are. You click each time."),
    Kind.NOTIFICATIONS: _("This lets skills ask to show a notification. You click each time."),
    Kind.PHOTOS: _("This lets skills ask for a photo. They get only the one that you choose or take."),
}
_WHY = _("%(meaning)s It holds for all your skills, until you revoke it on the Privacy page.")


@prepared_first
def _permission(user: User, kind: Kind) -> QuerySet[Permission]:
    return Permission.objects.filter(user=user, kind=kind)


def need(user: User, kind: Kind) -> Need | None:
    if _permission(user, kind):
        return None
    why, button = _WHY % {"meaning": MEANINGS[kind]}, str(_("Allow"))
    return Need(str(_("Needs permission")), why, button, reverse("personal:allow", args=[kind]), is_permission=True)


def kind_used_by(tool_ref: str) -> Kind | None:
    """A built-in tool that needs a permission has the kind as the first word of its name."""
    return next((kind for kind in Kind if tool_ref.startswith(f"built-in:{kind}_")), None)


def granted(user: User) -> dict[str, datetime]:
    return dict(Permission.objects.filter(user=user).values_list("kind", "granted_at"))


@transaction.atomic
def grant(user: User, kind: Kind) -> None:
    _row, is_new = Permission.objects.get_or_create(user=user, kind=kind)
    if is_new:
        log.record(user, "permission.granted", kind)
    transaction.on_commit(lambda: connected.send_robust(Permission, user=user))


@transaction.atomic
def revoke(user: User, kind: Kind) -> None:
    """A call that has not started asks again, approved or not: a worker looks for the permission last of all."""
    if Permission.objects.filter(user=user, kind=kind).delete()[0]:
        log.record(user, "permission.revoked", kind)
        transaction.on_commit(lambda: withdrawn.send_robust(Permission, user=user))
