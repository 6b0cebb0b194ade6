"""The parts of a skill that other agents run on the user's computer."""

import re
from collections.abc import Iterator

from skillhub.core.words import gettext as _

from ..problems import Problem
from ..source import Source
from .frontmatter import Frontmatter
from .markdown import first_match

_INLINE_COMMAND = re.compile(r"(?<!\S)!`[^`]++`|^\s*+(?:`{3,}+|~{3,}+) *+!")
_HINT = re.compile(r"!(?:`|(?<=[`~ ]!))")


def commands(source: Source, frontmatter: Frontmatter | None) -> Iterator[Problem]:
    if frontmatter and (hooks := frontmatter.known.get("hooks")) and hooks.value:
        message = _("Skillhub never runs hooks, but other agents may. Remove them unless you trust them.")
        yield Problem(hooks.line, message)
    body = frontmatter.closing_row + 1 if frontmatter else 0
    lines = (line if "!" in line else "" for line in source.lines[body:])
    if _HINT.search(source.text) and (line := first_match(_INLINE_COMMAND, lines)):
        message = _('Skillhub never runs commands marked with "!", but other agents may. Remove any you do not trust.')
        yield Problem(body + line, message)
