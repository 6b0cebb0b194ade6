"""Switching push on and off for a browser."""

import hashlib
import re

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from skillhub.accounts import actions as accounts
from skillhub.accounts.models import User
from skillhub.audit import log
from skillhub.core import guarded
from skillhub.webapp import protocol
from skillhub.webapp.models import Device

MAX_DEVICES = 20
MAX_ENDPOINT = 4000
# Each claims to be those after it too.
_BROWSERS = {"Edg": "Edge", "OPR": "Opera", "SamsungBrowser": "Samsung Internet"}
_BROWSERS |= {name: name for name in ("Firefox", "Chrome", "Safari")}
_SYSTEMS = {"CrOS": "ChromeOS", "Macintosh": "macOS"} | {
    name: name for name in ("iPhone", "iPad", "Android", "Windows", "Linux")
}


def label_of(user_agent: str) -> str:
    found = (next((name for mark, name in each.items() if mark in user_agent), "") for each in (_BROWSERS, _SYSTEMS))
    return " · ".join(filter(None, found)) or _("A browser")


def _is_endpoint(url: str) -> bool:
    if len(url) > MAX_ENDPOINT or not re.fullmatch(r"[!-~]+", url):
        return False
    scheme, _, host = guarded.origin(url).partition("://")
    return scheme == "https" or host in settings.INTERNAL_HOSTS


@transaction.atomic
def subscribe(user: User, browser: str, label: str, *, endpoint: str, public_key: str, secret: str) -> Device:
    if not _is_endpoint(endpoint):
        raise ValidationError(_("The browser gave an address for its push service that is not an https URL."))
    if max(len(public_key), len(secret)) > 100 or not protocol.are_browser_keys(public_key, secret):
        raise ValidationError(_("The browser gave keys that a push cannot be encrypted with."))
    accounts.lock(user)
    digest = hashlib.sha256(endpoint.encode()).hexdigest()
    Device.objects.filter(Q(browser=browser) | Q(endpoint_digest=digest)).delete()
    if user.devices.count() >= MAX_DEVICES:
        raise ValidationError(_("You can have %(limit)s devices. Remove one first.") % {"limit": MAX_DEVICES})
    log.record(user, "account.push_on", label)
    return user.devices.create(
        browser=browser, label=label, endpoint=endpoint, endpoint_digest=digest, public_key=public_key, secret=secret
    )


@transaction.atomic
def remove(device: Device) -> None:
    if Device.objects.filter(pk=device.pk).delete()[0]:
        log.record(device.user, "account.push_off", device.label)
