"""Which resolved addresses the server may connect to. Nothing here touches the network."""

from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Not public, though `is_global` says so in some Python releases or in all.
_SPECIAL = (
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2001::/23"),  # protocol assignments, Teredo among them
    ip_network("3fff::/20"),  # documentation
)


def as_ip(host: str) -> IPv4Address | IPv6Address | None:
    """None for a name."""
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_allowed(address: str, *, host: str, port: int, internal_hosts: Collection[str]) -> bool:
    """May a request for `host` and `port` go to `address`, which the host resolved to?"""
    return is_public(address) or is_internal_host(host, port, internal_hosts)


def is_public(address: str) -> bool:
    if not (written := as_ip(address)):
        return False
    ip = _unwrap(written)
    if isinstance(ip, IPv6Address) and ip not in _GLOBAL_UNICAST:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _SPECIAL)


def is_internal_host(host: str, port: int, internal_hosts: Collection[str]) -> bool:
    """Entries match the host as the URL names it, so listing an address does not admit every name that points to it."""
    return any(_matches(entry, host, port) for entry in internal_hosts)


def _matches(entry: str, host: str, port: int) -> bool:
    try:
        listed = urlsplit(f"//{entry.strip()}")
        if not listed.hostname or listed.path or listed.port not in (None, port):
            return False
        return _canonical(listed.hostname) == _canonical(host)
    except ValueError:  # A malformed entry allows nothing.
        return False


def _unwrap(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(ip, IPv4Address):
        return ip
    if ip in _NAT64:
        return IPv4Address(ip.packed[-4:])
    return ip.ipv4_mapped or ip.sixtofour or ip


def _canonical(host: str) -> str:
    return str(as_ip(host.strip("[]")) or host.lower().removesuffix(".").encode("idna").decode())
