"""Why a provider would not send people back to an address. Each rule gives a warning, or "" if it has none."""

from urllib.parse import urlsplit

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from skillhub.core.addresses import as_ip

_PRIVATE_ENDINGS = (".local", ".localhost", ".internal", ".lan", ".home", ".corp", ".home.arpa", ".test", ".example")
_WAY_OUT = gettext_noop(
    "Serve Skillhub over HTTPS under a public domain name and set SKILLHUB_URL to it, or open it as"
    " localhost on the machine that runs it."
)


def google(address: str) -> str:
    parts = urlsplit(address)
    host = parts.hostname or ""
    ip = as_ip(host)
    if host == "localhost" or (ip and ip.is_loopback):
        return ""
    if ip or "." not in host or host.endswith(_PRIVATE_ENDINGS):
        return _("Google will refuse this address, because %(host)s is not a public domain name. %(advice)s") % {
            "host": host,
            "advice": _(_WAY_OUT),
        }
    return (
        ""
        if parts.scheme == "https"
        else _("Google will refuse this address, because it is not HTTPS. %(advice)s") % {"advice": _(_WAY_OUT)}
    )


def microsoft(address: str) -> str:
    parts = urlsplit(address)
    host = parts.hostname or ""
    if parts.scheme == "https" or host == "localhost":
        return ""
    if (ip := as_ip(host)) and ip.is_loopback:
        local = f"http://localhost:{parts.port or 80}"
        return _(
            "Microsoft's form refuses %(host)s over HTTP. Open Skillhub as %(local)s, here and whenever you connect."
        ) % {"host": host, "local": local}
    return _("Microsoft will refuse this address, because it is not HTTPS. %(advice)s") % {"advice": _(_WAY_OUT)}
