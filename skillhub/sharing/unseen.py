"""What a skill holds that its reader could overlook: invisible text, and what other agents run by themselves."""

import re
from collections import Counter

from skillhub.core.text import with_unix_lines
from skillhub.skillformat import SkillFile
from skillhub.skillformat.reading.hidden import hidden_in
from skillhub.skillformat.reading.reader import read_parts
from skillhub.skillformat.source import BOM, Source

_COMMAND = re.compile(r"(?<!\S)!`([^`]++)`|^[ \t]*+(`{3,}+|~{3,}+) *+!(.*?)(?:^[ \t]*+\2|\Z)", re.MULTILINE | re.DOTALL)


def spellings(banned: str) -> tuple[str, str]:
    return banned, re.sub("(?<=[a-z])(?=[A-Z])", "_", banned)


def hooks(file: SkillFile) -> object:
    if "hook" not in file.text.lower() and "\\" not in file.text:  # YAML can spell a key with escapes.
        return None
    _, frontmatter = read_parts(Source(file.text), file.name)
    entry = frontmatter.known.get("hooks") if frontmatter else None
    return entry.value if entry else None


def inline_commands(text: str) -> list[str]:
    return [(found[1] or found[3]).strip() for found in _COMMAND.finditer(with_unix_lines(text.removeprefix(BOM)))]


def invisible_in(text: str) -> Counter[str]:
    """The lines that hold any. A line that is edited counts as new, since its hidden part may have changed too."""
    text = with_unix_lines(text.removeprefix(BOM))
    return Counter(filter(hidden_in, text.split("\n")) if hidden_in(text) else ())


def invisible_in_skill(file: SkillFile | None) -> Counter[str]:
    """An escape such as \\u202e is plain in the file, and hidden once it is read."""
    if not file:
        return Counter()
    values = (file.name, file.description, file.when_to_use, file.argument_hint, *file.examples, *file.triggers)
    return invisible_in(file.text) + invisible_in("\n".join((*values, *file.translated_cues)))
