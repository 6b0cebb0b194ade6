from collections.abc import Mapping
from urllib.parse import unquote

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.connectors import needs
from skillhub.connectors.clients.session import ServiceError
from skillhub.connectors.dav.discovery import Found, discover
from skillhub.connectors.dav.models import Account, Place, Purpose
from skillhub.connectors.dav.presets import PRESETS
from skillhub.connectors.dav.server import Login, PasswordRefused

TITLE = "CalDAV and CardDAV"


def connect(preset: str, login: Login, *, actor: User) -> None:
    """Stores nothing unless the server accepts the login. With the same account, the user's choices stay."""
    try:
        found = discover(login, PRESETS[preset])
    except PasswordRefused as refusal:
        raise ValidationError({"password": str(refusal)}) from None
    except ServiceError as error:
        raise ValidationError(str(error)) from None
    with transaction.atomic():
        Account.objects.filter(user=actor).exclude(address=login.address, username=login.username).delete()
        values = {**vars(login), "preset": preset, "connected_at": timezone.now(), "is_refused": False}
        _list_places(Account.objects.update_or_create(user=actor, defaults=values)[0], found)
        log.record(actor, "connection.connected", TITLE)
    needs.connected.send_robust(Account, user=actor)


def _list_places(account: Account, found: list[Found]) -> None:
    """A chosen one stays even if it is no longer listed: new items must not go elsewhere without the user's word."""
    # Nextcloud spells an @ in either way.
    known = {(place.purpose, unquote(place.url)): place for place in account.places.all()}
    for each in found:
        place = known.pop((each.purpose, unquote(each.url)), None) or Place(account=account, purpose=each.purpose)
        place.url, place.name = each.url, each.name
        place.save()
    account.places.filter(pk__in=[place.pk for place in known.values()], is_chosen=False).delete()


def choose(choices: Mapping[str, int | None], *, actor: User) -> None:
    """For each purpose, the id of a place, or None for Skillhub's own store."""
    with transaction.atomic():
        account = Account.objects.select_for_update().filter(user=actor).first()
        places = Place.objects.filter(account=account)
        for purpose, place_id in choices.items():
            offered = places.filter(purpose=purpose)
            if offered.filter(is_chosen=True).values_list("pk", flat=True).first() == place_id:
                continue
            offered.update(is_chosen=False)
            if place_id is not None and not offered.filter(pk=place_id).update(is_chosen=True):
                raise ValidationError(_("That collection is no longer listed. Reload the page."))
            where = "Skillhub" if place_id is None else TITLE
            log.record(actor, "connection.chosen", f"{Purpose(purpose).name.capitalize()}: {where}")
    needs.connected.send_robust(Account, user=actor)


@transaction.atomic
def disconnect(*, actor: User) -> bool:
    """False if there was nothing to disconnect. Only the user can revoke an app password, at the service."""
    if not Account.objects.filter(user=actor).delete()[0]:
        return False
    log.record(actor, "connection.disconnected", TITLE)
    return True
