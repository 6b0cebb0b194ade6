"""One spelling for each host, so that a block cannot be dodged by another. Nothing here touches the network."""

import re
import socket
import unicodedata
from contextlib import suppress
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

import httpx
from django.utils.translation import gettext as _

_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*(?!\d+$)[a-z0-9_-]{1,63}")


def canonical(text: str) -> str:
    """The host of a URL, an origin or a bare host, in lower-case ASCII. Empty if there is none."""
    text = unicodedata.normalize("NFKC", text).strip().replace("\\", "/")
    if address := _address(text):  # Without its brackets, an IPv6 address would read as a host and a port.
        return address
    try:
        parts = urlsplit(text if re.match(r"(?i)([a-z][a-z0-9+.-]*:)?//", text) else f"//{text}")
        host = (parts.hostname or "").removeprefix("*.").strip(".")
        if not host.isascii():
            host = httpx.URL(scheme="http", host=host).raw_host.decode().strip(".")  # As the guarded client spells it.
    except (ValueError, httpx.InvalidURL):
        return ""
    return _address(host) or host


def checked(typed: str) -> str:
    """Raises ValueError where a block would not cover what the writer meant."""
    if re.fullmatch(r"[\d.]+/\d{1,2}|[\da-fA-F:]+::/\d{1,3}", typed):
        raise ValueError(
            _("%(typed)s is a range of addresses. Block each address or name by itself.") % {"typed": typed}
        )
    host = canonical(typed)
    if "*" in host:
        raise ValueError(_("%(typed)s: a * can stand only at the start, as in *.example.com.") % {"typed": typed})
    is_mistyped_url = re.match(r"(?i)https?(:(?!//)|/)", typed)
    if is_mistyped_url or len(host) > 253 or not (_address(host) or _NAME.fullmatch(host)):
        raise ValueError(
            _("%(typed)s is not a host. Type a name such as example.com, or an IP address.") % {"typed": typed[:100]}
        )
    return host


def with_parents(host: str) -> list[str]:
    """The blocks that would cover a canonical host."""
    labels = [host] if _address(host) else host.split(".")[-127:]  # No name that can be blocked has more.
    return [".".join(labels[start:]) for start in range(len(labels))]


def _address(text: str) -> str:
    if re.fullmatch(r"[\da-fx.]+", text):
        with suppress(OSError):
            return socket.inet_ntoa(socket.inet_aton(text))  # The resolver, too, takes 0x7f.1 and 2130706433.
    with suppress(ValueError):
        address = ip_address(text.partition("%")[0])
        return str((isinstance(address, IPv6Address) and address.ipv4_mapped) or address)
    return ""
