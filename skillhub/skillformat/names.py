"""The forms in which names of skills and tools are compared."""

import hashlib
import unicodedata

MAX_SLUG_LENGTH = 64
MAX_FILE_NAME_BYTES = 255

TOOL_ALIASES = {
    "web_fetch": "http_fetch",
    "fetch_web": "http_fetch",
    "read_url": "http_fetch",
    "search_web": "web_search",
    "contacts_delete_contact": "contacts_delete",
    "calendar_query": "calendar_query_events",
    "calendar_list_events": "calendar_query_events",
    "calendar_read_events": "calendar_query_events",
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


def is_portable_name(name: str) -> bool:
    """The Agent Skills rule, which unlike slugify() allows no combining marks."""
    if len(name) > MAX_SLUG_LENGTH:
        return False
    name = unicodedata.normalize("NFKC", name)
    return len(name) <= MAX_SLUG_LENGTH and name == name.lower() and all(map(str.isalnum, name.split("-")))


def portable_name(name: str) -> str:
    """A slug that is both a valid Agent Skills name and a possible folder."""
    slug = slugify(name)
    if is_portable_name(slug) and len(slug.encode()) <= MAX_FILE_NAME_BYTES:
        return slug
    letters = slugify("".join(char for char in slug if char.isalnum() or char == "-")[:56])
    # Words that differ only in their vowel marks must not share a folder.
    digest = hashlib.sha256(slug.encode()).hexdigest()[:6]
    return f"{letters}-{digest}" if is_portable_name(f"{letters}-{digest}") else f"skill-{digest}"


def tool_key(name: str) -> str:
    """Two spellings mean the same tool when their keys are equal."""
    key = name.strip().casefold().replace("-", "_")
    return TOOL_ALIASES.get(key, key)
