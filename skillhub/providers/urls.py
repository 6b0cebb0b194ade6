"""A model server's address: as typed, as requested and as shown."""

import re
from urllib.parse import SplitResult, urlsplit

from skillhub.core.addresses import as_ip
from skillhub.core.words import gettext as _

from .errors import ProviderError
from .messages import Endpoint

_LOCAL_SUFFIXES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home", ".home.arpa", ".svc")
_PASTED_ENDING = re.compile(r"/(chat/completions|responses|messages|models)$")
_API_OF_ENDING = {"completions": "chat", "responses": "responses", "messages": "anthropic"}


def normalise_base_url(text: str) -> str:
    """The base address meant by what someone typed. A ValueError never repeats the text, which may hold a key."""
    text = text.strip()
    has_scheme = "://" in text
    parts = _split(text if has_scheme else f"//{text}")
    if has_scheme and parts and parts.scheme not in ("http", "https"):
        raise ValueError(_("The address must start with http:// or https://."))
    if not parts or not text.isprintable() or " " in text:
        raise ValueError(_("Enter the model server's address, such as http://localhost:11434/v1."))
    if "@" in parts.netloc:
        raise ValueError(_("Take the user name and password out of the address, and enter the key in its own field."))
    if parts.query:
        raise ValueError(_("Take the ? and what follows it out of the address. A key goes in its own field."))
    host = parts.hostname or ""
    public_name = not is_local(host) and as_ip(host) is None
    scheme = parts.scheme or ("https" if parts.port == 443 or (public_name and not parts.port) else "http")
    path = _PASTED_ENDING.sub("", parts.path.rstrip("/")).rstrip("/")
    return f"{scheme}://{parts.netloc.lower()}{path}"


def api_at(text: str) -> str:
    """The protocol that an address, as it was typed, gives away; otherwise the one that most servers speak."""
    parts, ending = split(normalise_base_url(text)), text.strip().rstrip("/").rpartition("/")[2]
    if parts.path and ending in _API_OF_ENDING:
        return _API_OF_ENDING[ending]
    is_anthropic = parts.hostname == "api.anthropic.com" or parts.path.removesuffix("/v1").endswith("/anthropic")
    return "anthropic" if is_anthropic else "chat"


def split(url: str) -> SplitResult:
    parts = _split(url)
    if not parts or parts.scheme not in ("http", "https"):
        raise ProviderError(
            _("The model server's address is not valid. It should be a base address such as http://localhost:11434/v1.")
        )
    return parts


def below(base: str, path: str) -> str:
    parts = split(base)
    return parts._replace(path=parts.path.rstrip("/") + path).geturl()


def beside(base: str, path: str) -> str:
    """A server's own API, which sits next to `/v1`, also under a reverse proxy's prefix."""
    parts = split(base)
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/v1") + path).geturl()


def of_replies(endpoint: Endpoint) -> str:
    if endpoint.api == "anthropic":
        return beside(endpoint.url, "/v1/messages")
    return below(endpoint.url, "/responses" if endpoint.api == "responses" else "/chat/completions")


def server_name(url: str) -> str:
    """The subject of an error's first sentence."""
    return _("The model server at %(host)s") % {"host": split(url).netloc.rpartition("@")[2]}


def is_local(host: str) -> bool:
    if address := as_ip(host):
        return not address.is_global
    return "." not in host or host.endswith(_LOCAL_SUFFIXES)


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        return parts if parts.hostname and parts.port != 0 else None
    except ValueError:
        return None
