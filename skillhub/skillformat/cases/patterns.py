"""Regular expressions that a skill's author wrote, kept from taking a server's time or memory."""

import math

import regex

from skillhub.core.words import gettext as _

MAX_PATTERN, MAX_REPEATS, SEARCH_SECONDS = 500, 1000, 1.0


def checked_pattern(pattern: str) -> str:
    """Raises ValueError."""
    if len(pattern) > MAX_PATTERN:
        raise ValueError(_("a pattern can have %(limit)s characters") % {"limit": MAX_PATTERN})
    # Compiling spells counted repeats out. In a verbose pattern, spaces and comments could hide the counts.
    if regex.search(r"\(\?[a-zA-Z0-9-]*x", pattern):
        raise ValueError(_("a pattern cannot use the flag x"))
    of_one = sum(map(int, regex.findall(r"(?<![)}?+*])\{(\d+)", pattern)))
    of_groups = math.prod(int(count) or 1 for count in regex.findall(r"(?<=[)}?+*])\{(\d+)", pattern))
    if max(of_one, 1) * of_groups > MAX_REPEATS:
        raise ValueError(_("the pattern repeats too much; use + in place of a large count"))
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, KeyError) as error:
        raise ValueError(_("the pattern is not a regular expression: %(error)s") % {"error": error}) from None
    return pattern


def matches(pattern: str, text: str) -> bool:
    """Raises TimeoutError."""
    try:
        return bool(regex.search(pattern, text, timeout=SEARCH_SECONDS, concurrent=True))
    except MemoryError:
        raise TimeoutError from None
