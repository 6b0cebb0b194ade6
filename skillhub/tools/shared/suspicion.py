"""Whether a piece of an address may be a key. A wrong yes costs each member a question, and a wrong no leaks a key."""

import re

import regex

from skillhub.tools.address import SECRET_NAME

_ALSO_SECRET = re.compile(
    r"(?:^|[^a-z])(?:jwt|sid|hash|hmac|pin|otp|pw|pat|sas)$|(?:session|sess|client|app)[_-]?id$|secret|passw|api[_-]?key"
    r"|^(?:k|code|api|access|session|user(?:name)?|login|licen[cs]e|ticket)$",
    re.IGNORECASE,
)
_NAMES_THE_NEXT = re.compile(r"(?:[a-z]+[_-]|api|access|auth)?(?:key|token|secret)|(?:web)?hook|appid", re.IGNORECASE)
_ASSIGNED = re.compile(r"(?<![\w-])([\w-]++)[=:]")
# A word, camelCase or an abbreviation, perhaps numbered; a version; a small number, perhaps with a unit.
_ORDINARY = regex.compile(
    r"(?:\p{L}[\p{Ll}\p{Lo}\p{Lm}\p{M}]{0,14}(?:\p{Lu}\p{Ll}{2,14}|By|Id|Of|To|In|On|Me)*|\p{Lu}{1,5})\d{0,2}"
    r"|[vV]?\d{1,4}(?:(?:alpha|beta)\d?)?|\d{1,3}[a-z]{1,2}"
)
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|^[a-fA-F]{8,}$|[sS]ecret(?!s)|^(?:sk|pk)$")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16}")
MAX_ORDINARY, MAX_DIGITS = 40, 8  # A date has eight digits.


def is_secret_name(name: str) -> bool:
    name = name.removesuffix("[]").removesuffix("]")
    return bool(SECRET_NAME.search(name) or _ALSO_SECRET.search(name))


def names_a_key(segment: str) -> bool:
    """Whether the segment of a path that follows this one is a key, as in /with/key/…"""
    return bool(_NAMES_THE_NEXT.fullmatch(segment))


def looks_like_key(text: str) -> bool:
    """Anything that does not read as words, versions, dates and small numbers."""
    if any(map(is_secret_name, _ASSIGNED.findall(text))):  # Such as ;jsessionid=…, or an address inside the address.
        return True
    return any(not _is_ordinary(item) for item in re.split(r"[\s,/]+", text))


def holds_long_code(text: str) -> bool:
    """A stricter test, for text that is full of version numbers."""
    return bool(_LONG_RUN.search(text))


def _is_ordinary(item: str) -> bool:
    if len(item) > MAX_ORDINARY or sum(map(str.isdigit, item)) > MAX_DIGITS:
        return False
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", item)
    return all(_ORDINARY.fullmatch(word) and not _UNSPEAKABLE.search(word) for word in words)
