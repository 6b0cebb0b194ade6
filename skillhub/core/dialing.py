"""What every guarded client does on its way to a host: resolve it, check it, and say why connecting failed."""

import socket
import ssl
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import Context, ContextVar
from functools import cache

import httpx

from skillhub.core import addresses
from skillhub.core.threads import in_a_thread
from skillhub.core.words import gettext as _

PORTS = {"http": 80, "https": 443}
# How long one address may keep us waiting while the host has others to try.
CONNECT_SECONDS = 4.0

Check = Callable[[str], str]  # From a host's name or address to why it is refused, or to "".
_load_check: ContextVar[Callable[[], Check]] = ContextVar("load_check", default=lambda: lambda host: "")


class NotPublic(Exception):
    def explain(self, name: str) -> str:
        return _(
            "%(name)s is not a public address. An administrator can allow this host with SKILLHUB_INTERNAL_HOSTS."
        ) % {"name": name}


class Blocked(NotPublic):
    def explain(self, name: str) -> str:
        return str(self)


def refusing(check: Check) -> AbstractContextManager[None]:
    """Within it, no guarded client reaches a host that `check` objects to. A new thread needs `fresh_context`."""
    return refusing_lazily(lambda: check)


@contextmanager
def refusing_lazily(load: Callable[[], Check]) -> Iterator[None]:
    """As `refusing`, where the check costs a query and most callers dial nothing."""
    token = _load_check.set(cache(load))
    try:
        yield
    finally:
        _load_check.reset(token)


def fresh_context() -> Context:
    """For work on another thread: it holds this thread's check, already loaded, and nothing else."""
    context, check = Context(), _load_check.get()()
    context.run(_load_check.set, lambda: check)
    return context


def checked_addresses(host: str, port: int, internal_hosts: Collection[str], seconds: float) -> list[str]:
    """Connect to one of these and not to the name, which may resolve to something else the next time."""
    _refuse_blocked(host)  # Before the look-up, which would itself carry the name to that host's name server.
    found = _resolve(host, port, seconds)
    _refuse_blocked(*found)
    if not all(addresses.is_allowed(ip, host=host, port=port, internal_hosts=internal_hosts) for ip in found):
        raise NotPublic
    return found


def why_not_connected(error: Exception, name: str) -> str:
    if isinstance(error, socket.gaierror):
        return _("The host %(name)s could not be found.") % {"name": name}
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return _("The TLS certificate of %(name)s could not be verified.") % {"name": name}
    text = _("Could not connect to %(name)s over TLS.") if "SSL" in str(error) else _("Could not connect to %(name)s.")
    return text % {"name": name}


@cache
def ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # Reads SSL_CERT_FILE.


def _refuse_blocked(*hosts: str) -> None:
    for reason in map(_load_check.get()(), hosts):
        if reason:
            raise Blocked(reason)


def _resolve(host: str, port: int, seconds: float) -> list[str]:
    """`getaddrinfo` has no timeout, so it runs in a thread that can be left behind."""

    def look_up() -> list[str]:
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise socket.gaierror from None
        return list(dict.fromkeys(str(entry[4][0]) for entry in found))

    return in_a_thread("resolve", look_up).result(seconds)
