"""Make a server's own words safe to show in a chat."""

import re
import textwrap
from urllib.parse import parse_qsl, quote, unquote

from . import urls
from .messages import Endpoint
from .values import clean_text

MAX_QUOTE = 300
HIDDEN = "[hidden]"
_TELLING_LENGTH = 8
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
_URL_QUERY = re.compile(r"\?[^\s\"'=?]+=[^\s\"']*")
_WORD = re.compile(r"[^\s\"'`,;:()\[\]{}<>]+")
_MASK = re.compile(r"\*+|•+|…|\.{3,}|[xX]{4,}")


def safe_quote(text: str, endpoint: Endpoint) -> str:
    """One clipped line, with no part of the endpoint's secrets."""
    secrets = _secrets(endpoint)
    text = " ".join(clean_text(text[: 10 * MAX_QUOTE]).split())
    text = _URL_QUERY.sub("", _URL_CREDENTIALS.sub("", text))
    for secret in secrets:
        # A stand-in key such as "x" would otherwise be found inside ordinary words.
        pattern = re.escape(secret) if len(secret) >= _TELLING_LENGTH else rf"(?<!\w){re.escape(secret)}(?!\w)"
        text = re.sub(pattern, HIDDEN, text)
    text = _WORD.sub(lambda word: HIDDEN if any(_reveals(word[0], secret) for secret in secrets) else word[0], text)
    return text if len(text) <= MAX_QUOTE else textwrap.wrap(text, MAX_QUOTE)[0] + "…"


def _secrets(endpoint: Endpoint) -> list[str]:
    parts = urls.split(endpoint.url)
    found = [endpoint.key.strip(), unquote(parts.username or ""), unquote(parts.password or ""), parts.query]
    found += [value for _, value in parse_qsl(parts.query)]
    spellings = {spelling for secret in found if secret for spelling in (secret, quote(secret, "", errors="replace"))}
    return sorted(spellings, key=len, reverse=True)


def _reveals(word: str, secret: str) -> bool:
    """Whether the word is a masked or shortened copy, such as `sk-ab***yz`."""
    head, *rest = _MASK.split(word)
    tail = (rest[-1] if rest else head).rstrip(".")
    if rest and ((head and secret.startswith(head.rpartition("=")[2])) or (tail and secret.endswith(tail))):
        return True
    if len(secret) >= 2 * _TELLING_LENGTH and len(tail) >= 4 and (secret.startswith(tail) or secret.endswith(tail)):
        return True
    return any(word[at : at + _TELLING_LENGTH] in secret for at in range(len(word) - _TELLING_LENGTH + 1))
