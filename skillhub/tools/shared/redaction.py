"""Parts an HTTP tool's address and headers into what a team may see, and the values that stay the author's."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from skillhub.tools import address
from skillhub.tools.models import CustomTool
from skillhub.tools.shared import suspicion
from skillhub.tools.shared.slots import Slot

_SCHEME = re.compile(r"(?:(bearer|basic|token|bot|apikey|api-key|key) +)?(.+)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(\{[\w.-]+\})")
# What stands around a key in a path without being part of it, as in /bot123:abc or /abc.json.
_AROUND = re.compile(r"([.:,;]*(?:bot(?=\d))?)(.*?)((?:\.(?:json|xml|csv|ics))?[.:,;]?)", re.DOTALL)


def _long_words(values: Iterable[str]) -> set[str]:
    return {word for value in values for word in address.words_in(value) if len(word) >= 6}


class Redaction:
    def __init__(self, tool: CustomTool) -> None:
        self._tool, secrets = tool, address.read_secrets(tool.headers)
        self.values: dict[Slot, str] = {}
        self.address = tool.origin
        given = [text for name, text in secrets.headers.items() if suspicion.is_secret_name(name)]
        self._known = _long_words([*given, *secrets.query.values()])
        self.headers = "\n".join(f"{name}: {self._header(name, text)}" for name, text in secrets.headers.items())
        keys = [
            f"{quote(name, safe='')}={self._slot('query', name, key, shared_as=name)}"
            for name, key in secrets.query.items()
        ]
        self._known = _long_words(self.values.values())
        parts = urlsplit(tool.url.replace("‹", quote("‹")).replace("›", quote("›")))
        self._add_path(parts.path)
        pairs = [*(self._pair(pair) for pair in parts.query.split("&") if pair), *keys]
        self.address += f"?{'&'.join(pairs)}" if pairs else ""

    def scrubbed(self, value: Any) -> Any:
        """A description or a schema, without any key that its author repeated there."""
        if isinstance(value, dict):
            return {name: self.scrubbed(item) for name, item in value.items()}
        if isinstance(value, list):
            return [*map(self.scrubbed, value)]
        if not isinstance(value, str):
            return value
        words = (word for key in self.values.values() for word in address.words_in(key) if word in value)
        return address.without_secrets(value, "", {}, [*filter(suspicion.looks_like_key, words)])

    def _header(self, name: str, text: str) -> str:
        if address.ORDINARY_HEADER.fullmatch(name) and not (suspicion.hides_key(text) or self._repeats_key(text)):
            return text
        found = _SCHEME.fullmatch(text) if name.lower() == "authorization" else None
        scheme, key = (found[1] or "", found[2]) if found else ("", text)
        return f"{scheme} {self._slot('header', name, key, f'{name} {scheme}'.lower(), scheme.title())}".lstrip()

    def _add_path(self, path: str) -> None:
        before = ""
        for segment in path.split("/")[1:]:
            # A webhook's address ends in ids and then its key, which may happen to read as words.
            follows_id = self.address.endswith("›") and suspicion.holds_long_code(segment) and "{" not in segment
            is_named = follows_id or suspicion.names_a_key(before)
            self.address += "/" + self._pieces(segment, "path", "key", is_named=is_named)
            before = unquote(segment)

    def _pair(self, pair: str) -> str:
        spelled, equals, value = pair.partition("=")
        name = unquote_plus(spelled)
        if not value.strip("=") and self._may_be_key(name):  # A bare key, whose last characters may be = signs.
            return self._pieces(pair, "query", "key", is_named=True)
        if suspicion.holds_long_code(name) and re.search(r"\d", name):
            spelled, name = self._pieces(spelled, "query", "key", is_named=True), "value"
        is_named = suspicion.is_secret_name(name)
        if is_named and value and not address.placeholders(value):
            return f"{spelled}={self._slot('query', name, unquote_plus(value), shared_as=name)}"
        return spelled + equals + self._pieces(value, "query", name, is_named=is_named)

    def _pieces(self, text: str, place: str, name: str, *, is_named: bool) -> str:
        """Each run of text between placeholders is judged alone."""
        pieces = _PLACEHOLDER.split(text)
        for index in range(0, len(pieces), 2):
            found = _AROUND.fullmatch(pieces[index]) if place == "path" else None
            before, middle, after = found.groups() if found else ("", pieces[index], "")
            value = unquote(middle) if place == "path" else unquote_plus(middle)
            if re.search(r"[^\W_]", value) and (is_named or self._may_be_key(value)):
                pieces[index] = before + self._slot(place, name, value) + after
        return "".join(pieces)

    def _may_be_key(self, text: str) -> bool:
        return suspicion.looks_like_key(text) or self._repeats_key(text)

    def _repeats_key(self, text: str) -> bool:
        return any(word in text for word in self._known)

    def _slot(self, place: str, name: str, value: str, shared_as: str = "", scheme: str = "") -> str:
        """Returns its mark. A named key serves every tool at its origin, but a nameless one may pick a channel or a
        document, so it serves only tools of this name, and only at this point of the address."""
        taken, first = {slot.name for slot in self.values}, re.sub(r"[^\w.-]", "_", name[:60]) or "key"
        name, number = first, 1
        while name in taken:
            number += 1
            name = f"{first}_{number}"
        if not shared_as or any(slot.id == self._id(place, shared_as) for slot in self.values):
            shared_as = f"\n{self._tool.key} {name} {self.address}"
        slot = Slot(self._id(place, shared_as), name, place, self._tool.origin, scheme)
        self.values[slot] = value
        return slot.mark

    def _id(self, place: str, identity: str) -> str:
        return hashlib.sha256(f"{self._tool.origin} {place} {identity}".encode()).hexdigest()[:24]
