"""Services whose addresses are known, so that a user need not look them up."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


@dataclass(frozen=True)
class Preset:
    title: "StrOrPromise"
    advice: "StrOrPromise"
    calendars: str = ""  # Empty where the user gives the address.
    contacts: str = ""
    path: str = ""  # Tried below the user's address.


PRESETS = {
    "icloud": Preset(
        "iCloud",
        _("Use your Apple Account’s address, and an app-specific password from account.apple.com."),
        "https://caldav.icloud.com/",
        "https://contacts.icloud.com/",
    ),
    "nextcloud": Preset(
        "Nextcloud",
        _("Make an app password in Nextcloud, under Personal settings, Security."),
        path="remote.php/dav/",
    ),
    "fastmail": Preset(
        "Fastmail",
        _("Use your Fastmail address, and an app password that has access to calendars and contacts."),
        "https://caldav.fastmail.com/dav/",
        "https://carddav.fastmail.com/",
    ),
    "other": Preset(_("Another server"), _("Use an app password if the server offers them.")),
}
