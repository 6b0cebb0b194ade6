"""The forms in which names of skills and tools are compared."""

import unicodedata

MAX_SLUG_LENGTH = 64

TOOL_ALIASES = {
    "web_fetch": "http_fetch",
    "fetch_web": "http_fetch",
    "read_url": "http_fetch",
    "search_web": "web_search",
}


def slugify(name: str) -> str:
    """Lowercase words of any script, joined by hyphens. Empty if the name has no letter or digit."""
    slug = ""
    # Normalising is quadratic in a run of combining marks: a megabyte of them took minutes.
    for char in unicodedata.normalize("NFKC", name[:1000]).lower():
        in_word = bool(slug) and not slug.endswith("-")
        if char.isalnum() or (in_word and _is_part_of_a_letter(char)):
            slug += char
        elif in_word and char not in "'’":
            slug += "-"
        if len(slug) == MAX_SLUG_LENGTH:
            break
    return slug.rstrip("-")


def _is_part_of_a_letter(char: str) -> bool:
    # Hindi and Thai write vowels as combining marks, which isalnum() rejects.
    return unicodedata.category(char) in {"Mn", "Mc"} and "VARIATION SELECTOR" not in unicodedata.name(char, "")


def tool_key(name: str) -> str:
    """Two spellings mean the same tool when their keys are equal."""
    key = name.strip().casefold().replace("-", "_")
    return TOOL_ALIASES.get(key, key)
