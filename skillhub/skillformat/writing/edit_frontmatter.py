"""Setting one value in a file with frontmatter."""

from dataclasses import replace

from ..names import portable_name
from ..reading.frontmatter import read_frontmatter
from ..reading.keys import fold
from ..reading.packed import short_description
from ..reading.yamltext import Value, last_entry
from ..source import Source, indent_of
from ..values import Values, lines_of
from .relist import relist
from .repack import repack
from .writer import in_quotes, scalar

_FORM_KEYS = {"name", "description", "allowedtools"}


def set_name(source: Source, values: Values) -> Source:
    if packed := read_frontmatter(source).packed:
        packed = replace(packed, name=values.name, exported_as=portable_name(values.name))
        return set_field(repack(source, packed), "name", f" {scalar(packed.exported_as)}")
    return set_field(source, "name", f" {scalar(values.name)}")


def set_description(source: Source, values: Values) -> Source:
    if packed := read_frontmatter(source).packed:
        short = short_description(values.description, packed.exported_as)
        source = repack(
            source, replace(packed, description=None if short == values.description else values.description)
        )
        return set_field(source, "description", f" {in_quotes(short)}")
    return set_field(source, "description", f" {scalar(values.description)}")


def set_tools(source: Source, values: Values) -> Source:
    frontmatter = read_frontmatter(source)
    entry = last_entry(frontmatter.written, "allowed-tools")
    if frontmatter.packed and not entry:  # Adding allowed-tools would make a pre-approval of them elsewhere.
        return repack(source, replace(frontmatter.packed, tools=values.tools))
    if entry and isinstance(entry.value, list):
        rows = [row for row in entry.rows[1:] if source.lines[row].lstrip().startswith("-")]
        names = [item.strip() for item in entry.value if isinstance(item, str)]
        one_to_a_line = all(source.lines[row].lstrip()[:1] in "-#" for row in entry.rows[1:])
        if rows and one_to_a_line and len(rows) == len(names) == len(entry.value):
            indent = indent_of(source.lines[rows[0]])
            listed = dict(zip(rows, names, strict=True))
            source = relist(source, listed, values.tools, lambda tool: f"{indent}- {scalar(tool)}")
            if values.tools:
                return source
    items = [f"  - {scalar(tool)}" for tool in values.tools]
    return set_field(source, "allowed-tools", "" if items else " []", *items)


def set_instructions(source: Source, values: Values) -> Source:
    end = len(source.lines)
    rows = source.filled(range(read_frontmatter(source).closing_row + 1, end))
    lines = lines_of(values.instructions)
    gap = [""] if not rows and source.lines[-1].strip() else []
    return source.splice(rows, gap + lines, at=end)


WAYS = [{"name": set_name, "description": set_description, "tools": set_tools, "instructions": set_instructions}]


def set_field(source: Source, key: str, value: str, *items: str) -> Source:
    frontmatter = read_frontmatter(source)
    entry = last_entry(frontmatter.written, key)
    if entry is None:
        row = source.first_row + 1 if key == "name" else frontmatter.closing_row
        rows, lines = range(row, row), [f"{key}:{value}", *items]
    else:
        rows, lines = entry.rows, [f"{entry.key}:{value}{entry.comment}", *items]
        if entry.joined:
            lines.append(entry.joined)
    return source.splice(rows, [frontmatter.indent + line for line in lines], at=rows.start)


def other_fields(source: Source) -> list[str]:
    """The fields that a form does not edit, written afresh: frontmatter in braces has no lines to keep."""
    entries = read_frontmatter(source).entries
    return [f"{scalar(entry.key)}: {flow(entry.value)}" for entry in entries if fold(entry.key) not in _FORM_KEYS]


def flow(value: Value) -> str:
    if isinstance(value, str):
        return value if value in {"true", "false"} else in_quotes(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    return "{" + ", ".join(f"{in_quotes(key)}: {flow(member)}" for key, member in value.items()) + "}"
