"""The secrets that a user has given their tools, to be looked for in what they are about to share."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus

from skillhub.accounts.models import User
from skillhub.core.text import with_unix_lines
from skillhub.tools import address
from skillhub.tools.mcp.models import Server
from skillhub.tools.models import CustomTool
from skillhub.tools.shared import suspicion
from skillhub.tools.shared.models import SlotValue
from skillhub.tools.shared.redaction import Redaction

MIN_LENGTH = 6  # Anything shorter turns up in a text by chance.


class KnownSecrets:
    def __init__(self, user: User) -> None:
        self._origins = {
            spelling: origin
            for origin, name, value in _given_by(user)
            for key in _keys_in(name, value)
            if len(key) >= MIN_LENGTH
            for spelling in (key, quote(key, safe=""), quote(key, safe=address.IN_PATHS), quote_plus(key))
        }

    def __bool__(self) -> bool:
        return bool(self._origins)

    def first_in(self, text: str) -> tuple[int, str] | None:
        """The first line that repeats one, and the origin that it is for."""
        found = [(at, origin) for key, origin in self._origins.items() if (at := _position(key, text)) >= 0]
        if not found:
            return None
        at, origin = min(found)
        return with_unix_lines(text[:at]).count("\n") + 1, origin


def _position(key: str, text: str) -> int:
    """A short key counts only where it is not part of a longer word."""
    if (at := text.find(key)) < 0 or len(key) >= 2 * MIN_LENGTH:
        return at
    word = re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", text)
    return word.start() if word else -1


def _given_by(user: User) -> Iterator[tuple[str, str, str]]:
    """Each origin, with the name and value of a slot. A deleted tool's key still opens its service."""
    servers = list(Server.objects.filter(owner=user))
    as_tools = (CustomTool(url=each.url, origin=each.origin, headers=each.headers) for each in servers)
    for tool in (*CustomTool.objects.filter(owner=user).only("key", "url", "origin", "headers"), *as_tools):
        try:
            yield from ((tool.origin, slot.name, value) for slot, value in Redaction(tool).values.items())
        except ValueError:  # One unreadable row must not stop all of its owner's publishing.
            yield tool.origin, "secret", tool.headers
    yield from ((each.origin, "secret", each.client_secret) for each in servers)
    for row in SlotValue.objects.filter(user=user):
        yield row.origin, row.label.partition(" ")[0], row.value


def _keys_in(name: str, value: str) -> Iterator[str]:
    """A slot may also hold a plain word, such as a region, which a skill is free to mention."""
    if address.SECRET_NAME.search(name) or (suspicion.is_secret_name(name) and not value.isalpha()):
        yield value
    yield from filter(suspicion.looks_like_key, address.words_in(value))
    if name.lower() == "authorization":
        with suppress(ValueError):
            user, colon, password = base64.b64decode(value, validate=True).decode().partition(":")
            yield (password or user) if colon else ""
