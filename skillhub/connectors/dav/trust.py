"""Where an account's password may be sent. Nothing here touches the network."""

from collections.abc import Collection
from urllib.parse import urlsplit

from skillhub.core import addresses, guarded

# These keep an account on another of their hosts than the one that is asked first.
SPREAD_OVER = ("icloud.com", "icloud.com.cn", "fastmail.com")


def is_protected(url: str, internal_hosts: Collection[str]) -> bool:
    """By TLS, or by being on a host that the administrator listed as internal."""
    place = urlsplit(guarded.origin(url))
    if place.scheme == "http":
        return addresses.is_internal_host(place.hostname or "", place.port or 80, internal_hosts)
    return place.scheme == "https"


def is_related(url: str, address: str) -> bool:
    """Is `url` part of the service that the user named by `address`?"""
    there, here = urlsplit(guarded.origin(url)), urlsplit(guarded.origin(address))
    if not there.hostname or not here.hostname:
        return False
    domain = next((each for each in SPREAD_OVER if _is_within(here.hostname, each)), here.hostname)
    return there == here or (there.scheme == "https" and _is_within(there.hostname, domain))


def _is_within(host: str, domain: str) -> bool:
    return f".{host}".endswith(f".{domain}")
