"""Why a provider would not send people back to an address. Each rule gives a warning, or "" if it has none."""

import ipaddress
from urllib.parse import urlsplit

_PRIVATE_ENDINGS = (".local", ".localhost", ".internal", ".lan", ".home", ".corp", ".home.arpa", ".test", ".example")
_WAY_OUT = (
    "Serve Skillhub over HTTPS under a public domain name and set SKILLHUB_URL to it, "
    "or open it as localhost on the machine that runs it."
)


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def google(address: str) -> str:
    parts = urlsplit(address)
    host = parts.hostname or ""
    ip = _ip(host)
    if host == "localhost" or (ip and ip.is_loopback):
        return ""
    if ip or "." not in host or host.endswith(_PRIVATE_ENDINGS):
        return f"Google will refuse this address, because {host} is not a public domain name. {_WAY_OUT}"
    return "" if parts.scheme == "https" else f"Google will refuse this address, because it is not HTTPS. {_WAY_OUT}"


def microsoft(address: str) -> str:
    parts = urlsplit(address)
    host = parts.hostname or ""
    if parts.scheme == "https" or host == "localhost":
        return ""
    if (ip := _ip(host)) and ip.is_loopback:
        local = f"http://localhost:{parts.port or 80}"
        return f"Microsoft's form refuses {host} over HTTP. Open Skillhub as {local}, here and whenever you connect."
    return f"Microsoft will refuse this address, because it is not HTTPS. {_WAY_OUT}"
