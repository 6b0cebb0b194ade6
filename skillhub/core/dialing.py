"""What every guarded client does on its way to a host: resolve it, check it, and say why connecting failed."""

import socket
import ssl
import threading
from collections.abc import Collection
from concurrent.futures import Future
from functools import cache

import httpx

from skillhub.core import addresses

PORTS = {"http": 80, "https": 443}
# How long one address may keep us waiting while the host has others to try.
CONNECT_SECONDS = 4.0


class NotPublic(Exception):
    def explain(self, name: str) -> str:
        return f"{name} is not a public address. An administrator can allow this host with SKILLHUB_INTERNAL_HOSTS."


def checked_addresses(host: str, port: int, internal_hosts: Collection[str], seconds: float) -> list[str]:
    """Connect to one of these and not to the name, which may resolve to something else the next time."""
    found = _resolve(host, port, seconds)
    if not all(addresses.is_allowed(ip, host=host, port=port, internal_hosts=internal_hosts) for ip in found):
        raise NotPublic
    return found


def why_not_connected(error: Exception, name: str) -> str:
    if isinstance(error, socket.gaierror):
        return f"The host {name} could not be found."
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return f"The TLS certificate of {name} could not be verified."
    return f"Could not connect to {name}{' over TLS' if 'SSL' in str(error) else ''}."


@cache
def ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # Reads SSL_CERT_FILE.


def _resolve(host: str, port: int, seconds: float) -> list[str]:
    """`getaddrinfo` has no timeout, so it runs in a thread that can be left behind."""
    result: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            result.set_result(list(dict.fromkeys(str(entry[4][0]) for entry in found)))
        except (OSError, UnicodeError):
            result.set_exception(socket.gaierror())

    threading.Thread(target=look_up, name="resolve", daemon=True).start()
    return result.result(seconds)
