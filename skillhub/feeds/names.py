"""Other agents take only lower-case ASCII words joined by hyphens, and skip anything else in silence."""

import hashlib
import re
import unicodedata

from skillhub.skillformat import MAX_SLUG_LENGTH

# Claude Code refuses a name that passes as Anthropic's own, and warns of one that reads so.
_RESERVED = re.compile("claude|anthropic|^cc-plugin")


def skill_name(slug: str, attempt: int = 0) -> str:
    """A later attempt gives another name, for when the last one was taken."""
    return _name(slug, _words(slug), attempt)


def plugin_name(slug: str, attempt: int = 0) -> str:
    return _name(slug, _unreserved(_words(slug)), attempt)


def library_label(team_name: str, team_id: int) -> str:
    return _cut(_unreserved(_words(team_name)), 24, "team") + f"-skillhub-{team_id}"


def _words(text: str) -> str:
    unaccented = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return "-".join(re.findall("[a-z0-9]+", unaccented.casefold()))


def _unreserved(name: str) -> str:
    while _RESERVED.search(name):
        name = _words(_RESERVED.sub("", name))
    return name


def _cut(name: str, length: int, otherwise: str) -> str:
    return name[:length].rstrip("-") or otherwise


def _name(slug: str, words: str, attempt: int) -> str:
    if words == slug and not attempt:
        return slug
    mark = hashlib.sha256(f"{attempt} {slug}".encode()).hexdigest()[:8]
    return f"{_cut(words, MAX_SLUG_LENGTH - len(mark) - 1, 'skill')}-{mark}"
