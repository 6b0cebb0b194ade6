"""Filling a skill's placeholders with the text typed after its /name."""

import re

from .source import MAX_SKILL_BYTES

_PLACEHOLDER = re.compile(r"\$ARGUMENTS(?:\[([0-9]{1,9})\]|(?![A-Za-z0-9_]))")
# Not shlex, which refuses "it's" and eats the backslashes of a Windows path.
_ARGUMENT = re.compile(r""""([^"]*+)"(?!\S)|'([^']*+)'(?!\S)|(\S++)""")


def fill_arguments(instructions: str, arguments: str) -> str:
    """Fill $ARGUMENTS with all the text, and $ARGUMENTS[n] with one word or quoted phrase, counting from 0."""
    arguments = arguments.strip()
    words = ["".join(groups) for groups in _ARGUMENT.findall(arguments)]
    # Many placeholders times a long message would otherwise fill the memory.
    room = MAX_SKILL_BYTES

    def fill(match: re.Match[str]) -> str:
        nonlocal room
        if room <= 0:
            return match[0]
        value = arguments if match[1] is None else "".join(words[int(match[1]) : int(match[1]) + 1])
        room -= len(value)
        return value

    return _PLACEHOLDER.sub(fill, instructions)
