"""The one-time permission that each kind of personal data needs."""

from datetime import datetime

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors.needs import Need, connected, withdrawn
from skillhub.personal.models import Kind, Permission

# What saying yes means, for the card and the Privacy page.
MEANINGS = {
    Kind.CALENDAR: _("Skills can read your events, and ask to add, change or delete one."),
    Kind.REMINDERS: _("Skills can read your reminders, and ask to add, change or complete one."),
    Kind.CONTACTS: _("Skills can look up your contacts, and ask to add, change or delete one."),
    Kind.HEALTH: _("Skills can read the health data that you imported. They cannot change it."),
    Kind.CLIPBOARD: _("Skills can ask to read your clipboard, or to copy a text to it. Each time takes your click."),
    Kind.LOCATION: _("Skills can ask where you are. Each time takes your click."),
    Kind.NOTIFICATIONS: _("Skills can ask to show a notification on your device. Each one takes your click."),
    Kind.PHOTOS: _("Skills can ask for a photo. They get only the one that you choose or take."),
}
_WHY = _("Allow this once, for all your skills? %(meaning)s You can take it back on the Privacy page.")


def need(user: User, kind: Kind) -> Need | None:
    if Permission.objects.filter(user=user, kind=kind).exists():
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
    _permission, is_new = Permission.objects.get_or_create(user=user, kind=kind)
    if is_new:
        log.record(user, "permission.granted", kind)
    transaction.on_commit(lambda: connected.send_robust(Permission, user=user))


@transaction.atomic
def revoke(user: User, kind: Kind) -> None:
    """A call that has not started asks again, approved or not: a worker looks for the permission last of all."""
    if Permission.objects.filter(user=user, kind=kind).delete()[0]:
        log.record(user, "permission.revoked", kind)
        transaction.on_commit(lambda: withdrawn.send_robust(Permission, user=user))
