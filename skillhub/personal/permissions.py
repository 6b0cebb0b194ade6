"""The one-time permission that each kind of personal data needs."""

from django.db import transaction
from django.urls import reverse
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.connectors.needs import Need, connected
from skillhub.personal.models import Kind, Permission


def need(user: User, kind: Kind) -> Need | None:
    if Permission.objects.filter(user=user, kind=kind).exists():
        return None
    why = _("Skills have no permission for this yet: %(kind)s. You can take it back on the Privacy page.")
    return Need(_("Needs permission"), why % {"kind": kind.label}, _("Allow"), reverse("personal:allow", args=[kind]))


@transaction.atomic
def grant(user: User, kind: Kind) -> None:
    Permission.objects.get_or_create(user=user, kind=kind)
    transaction.on_commit(lambda: connected.send_robust(Permission, user=user))
