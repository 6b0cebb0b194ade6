"""Changing the values that a strict export packed, so that an edited file stays strict."""

from skillhub.core.words import gettext as _

from ..problems import SkillFileError
from ..reading.frontmatter import read_frontmatter
from ..reading.packed import FIELDS_KEY, TOOLS_KEY, Packed
from ..reading.yamltext import last_entry
from ..source import Source, indent_of
from .writer import in_quotes


def repack(source: Source, packed: Packed) -> Source:
    frontmatter = read_frontmatter(source)
    metadata = last_entry(frontmatter.written, "metadata")
    if not (packed.rows and frontmatter.packed and metadata and isinstance(metadata.value, dict)):
        raise SkillFileError(_("The metadata has no lines of its own to change."))
    old, new = frontmatter.packed.metadata(), packed.metadata()
    if not new and metadata.value.keys() <= {TOOLS_KEY, FIELDS_KEY}:
        return source.patch(metadata.rows, {})
    first = min(rows.start for rows in packed.rows.values())
    drop: list[int] = []
    insert: dict[int, list[str]] = {}
    for key in (TOOLS_KEY, FIELDS_KEY):
        if old.get(key) != new.get(key):
            rows = packed.rows.get(key, range(first, first))
            drop.extend(rows)
            if key in new:
                line = f"{indent_of(source.lines[first])}{key}: {in_quotes(new[key])}"
                insert.setdefault(rows.start, []).append(line)
    return source.patch(drop, insert)
