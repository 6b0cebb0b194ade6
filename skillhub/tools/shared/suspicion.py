"""Whether a piece of an address may be a key. A wrong yes costs each member a question, and a wrong no leaks a key."""

import re

import regex

from skillhub.tools.address import SECRET_NAME

_ALSO_SECRET = re.compile(
    r"(?:^|[^a-z])(?:jwt|sid|hash|hmac|pin|otp|pw|pat|sas)$|(?:session|sess|client|app)[_-]?id$|secret|passw|api[_-]?key"
    r"|bearer|pass_?(?:phrase|code)|(?:auth|access)[_-]?code$|(?:^|[^a-z])(?:oauth|creds?|tok)$|(?:key|token)[_-]?\d+$"
    r"|^(?:k|code|api|access|session|user(?:name)?|login|licen[cs]e|ticket)$",
    re.IGNORECASE,
)
_NAMES_THE_NEXT = re.compile(
    r"(?:[a-z]+[_-]|api|access|auth)?(?:key|token|secret)|bearer|(?:web)?hook|appid", re.IGNORECASE
)
_ASSIGNED = re.compile(r"(?<![\w-])([\w-]++)[=:]")
# A word, camelCase or an abbreviation, perhaps numbered; a version; a small number, perhaps with a unit.
_ORDINARY = regex.compile(
    r"(?:\p{L}[\p{Ll}\p{Lo}\p{Lm}\p{M}]{0,14}(?:\p{Lu}\p{Ll}{2,14}|By|Id|Of|To|In|On|Me)*|\p{Lu}{1,5})\d{0,2}"
    r"|[vV]?\d{1,4}(?:(?:alpha|beta)\d?)?|\d{1,3}[a-z]{1,2}"
)
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|^[a-fA-F]{8,}$|[sS]ecret(?!s)|^(?:sk|pk)$")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16}")
_AFTER_A_SCHEME = re.compile(r"\bbearer\s+\S", re.IGNORECASE)
_GROUPS = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{4,}+(?:[-_][A-Za-z0-9]{4,}+){2,}")
_MIXED = re.compile(r"\d[A-Za-z]++\d++[A-Za-z]++\d|[A-Za-z]\d++[A-Za-z]++\d++[A-Za-z]")
MIN_VOWELS = 0.28  # Of English letters, about 0.4 are vowels; of letters drawn at random, 0.23.
MAX_ORDINARY, MAX_DIGITS = 40, 8  # A date has eight digits.


def is_secret_name(name: str) -> bool:
    name = name.removesuffix("[]").removesuffix("]")
    return bool(SECRET_NAME.search(name) or _ALSO_SECRET.search(name))


def names_a_key(segment: str) -> bool:
    """Whether the segment of a path that follows this one is a key, as in /with/key/…"""
    return bool(_NAMES_THE_NEXT.fullmatch(segment))


def looks_like_key(text: str) -> bool:
    """Anything that does not read as words, versions, dates and small numbers."""
    return _announces_key(text) or any(not _is_ordinary(item) for item in re.split(r"[\s,/]+", text))


def hides_key(header: str) -> bool:
    """A stricter test, for text that is full of version numbers."""
    is_grouped = any(re.search(r"\d", each) for each in _GROUPS.findall(header))
    return _announces_key(header) or holds_long_code(header) or is_grouped or bool(_MIXED.search(header))


def _announces_key(text: str) -> bool:
    """Such as ;jsessionid=…, or an address inside the address."""
    return any(map(is_secret_name, _ASSIGNED.findall(text))) or bool(_AFTER_A_SCHEME.search(text))


def holds_long_code(text: str) -> bool:
    return bool(_LONG_RUN.search(text))


def _is_ordinary(item: str) -> bool:
    if len(item) > MAX_ORDINARY or sum(map(str.isdigit, item)) > MAX_DIGITS:
        return False
    words = regex.findall(r"[\p{L}\p{M}\p{N}]+", item)
    return all(_ORDINARY.fullmatch(word) and _is_speakable(word) for word in words)


def _is_speakable(word: str) -> bool:
    if holds_long_code(word) and len(re.findall("[aeiouy]", word.lower())) < MIN_VOWELS * len(word):
        return False
    return not _UNSPEAKABLE.search(word)
