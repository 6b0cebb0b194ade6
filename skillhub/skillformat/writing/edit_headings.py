"""Setting one value in a file in heading form."""

from ..reading.headings import outline_of
from ..source import Source
from ..values import Values, lines_of
from .relist import relist


def set_name(source: Source, values: Values) -> Source:
    title = outline_of(source).title
    if title is not None:
        return source.patch([title], {title: [f"# {values.name}"]})
    # Loose text right under a new title would turn into the description.
    top = source.first_row
    is_loose = any(not line.startswith("## ") for line in source.lines[top : top + 1])
    return source.patch([], {top: [f"# {values.name}", "", *(["## Instructions"] if is_loose else [])]})


def set_description(source: Source, values: Values) -> Source:
    outline = outline_of(source)
    if outline.title is None:
        return set_description(set_name(source, values), values) if values.name else source
    return source.splice(source.filled(outline.description), lines_of(values.description), at=outline.title + 1)


def set_tools(source: Source, values: Values) -> Source:
    outline = outline_of(source)
    if outline.tools:
        return relist(source, outline.tools, values.tools, _tool_line)
    lines = [_tool_line(tool) for tool in values.tools]
    if outline.tool_sections:
        return source.patch([], {outline.tool_sections[0].start: lines})
    return source.patch([], {len(source.lines): ["", "## Tools", *lines]})


def notes_as_comments(source: Source) -> list[str]:
    """What the tool list says beyond names, for a file that has to become frontmatter."""
    outline = outline_of(source)
    lines = [(source.lines[row].strip(), outline.tools.get(row)) for rows in outline.tool_sections for row in rows]
    notes = [line for line, tool in lines if line.strip("-*+•` ") not in ("", tool)]
    return ["# " + "".join(char if char.isprintable() else " " for char in note) for note in notes]


def _tool_line(tool: str) -> str:
    return f"- `{tool}`"


def _change_instructions_in_place(source: Source, values: Values) -> Source:
    rows = source.filled(outline_of(source).instructions)
    return source.splice(rows, lines_of(values.instructions), at=0) if rows else _gather_instructions(source, values)


def _gather_instructions(source: Source, values: Values) -> Source:
    """Put them all in one section after the description."""
    outline = outline_of(source)
    at = outline.after_description
    gap = [""] if at and source.lines[at - 1].strip() else []
    lines = [*gap, "## Instructions", *lines_of(values.instructions), *([""] if outline.tool_sections else [])]
    return source.patch([*outline.instructions, *outline.instruction_headings], {at: lines})


WAYS = [
    {"name": set_name, "description": set_description, "tools": set_tools, "instructions": set_instructions}
    for set_instructions in (_change_instructions_in_place, _gather_instructions)
]
