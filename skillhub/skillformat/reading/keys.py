"""The frontmatter keys that Skillhub reads."""

import re

_SEPARATORS = re.compile(r"[-_\s]")

STANDARD_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
MAX_DESCRIPTION_LENGTH = 1024
MAX_COMPATIBILITY_LENGTH = 500


def fold(key: str) -> str:
    """allowed-tools, Allowed_Tools and allowedTools are one key."""
    return _SEPARATORS.sub("", key).casefold()


KNOWN_KEYS = {
    fold(key): key
    for key in (
        "name",
        "description",
        "when_to_use",
        "argument-hint",
        "allowed-tools",
        "disallowed-tools",
        "disable-model-invocation",
        "user-invocable",
        "requires-time-anchor",
        "triggers",
        "examples",
        "chip_prompt",
        "type",
        "history",
        "hooks",
    )
}
