"""One object of another product's JSON export."""

import json
from collections.abc import Collection
from typing import Any, TypeAlias

from skillhub.core.words import gettext as _

from ..problems import SkillFileError
from ..reading.frontmatter import read_frontmatter
from ..reading.yamltext import last_entry
from ..source import Source
from ..writing.writer import in_quotes

Record: TypeAlias = dict[str, Any]


def as_record(value: object) -> Record:
    if not isinstance(value, dict):
        raise SkillFileError(_("This entry is not a JSON object. Export the file again."))
    return value


def text_in(record: Record, key: str) -> str:
    value = record.get(key)
    if value is not None and not isinstance(value, str):
        raise SkillFileError(_('"%(key)s" must be text. Put it in quotes.') % {"key": key})
    if value and "\0" in value:
        raise SkillFileError(_('"%(key)s" holds a NUL character. Remove it.') % {"key": key})
    return value or ""


def list_in(record: Record, key: str) -> list[Any]:
    value = record.get(key)
    if value is not None and not isinstance(value, list):
        raise SkillFileError(_('"%(key)s" must be a list. Put it in square brackets.') % {"key": key})
    return value or []


def rest_of(record: Record, used: Collection[str] = ()) -> Record:
    return {key: value for key, value in record.items() if key not in used and value not in (None, "", [], {})}


def keeping(text: str, key: str, rest: Record) -> str:
    """The skill file, with the fields that Skillhub has no use for added to its frontmatter."""
    if not rest:
        return text
    source = Source(text)
    frontmatter = read_frontmatter(source)
    line = f"{key}: {in_quotes(json.dumps(rest, ensure_ascii=False))}"
    lines = [line] if last_entry(frontmatter.written, "metadata") else ["metadata:", f"  {line}"]
    return source.patch([], {frontmatter.closing_row: [frontmatter.indent + line for line in lines]}).text
