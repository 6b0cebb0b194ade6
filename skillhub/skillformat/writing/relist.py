"""Changing a list of tools while the notes written beside them stay."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence

from ..source import Source, indent_of


def relist(source: Source, listed: Mapping[int, str], tools: Sequence[str], write: Callable[[str], str]) -> Source:
    """`listed` maps each row of the old list to its tool, in order; `write` gives the line for a new tool."""
    rows = {tool: row for row, tool in reversed(list(listed.items()))}
    waiting = deque(tools)
    insert: dict[int, list[str]] = {}
    drop = set(listed)
    # The tools that stay take the rows that they had between them, so the text around them does not move.
    for row in sorted(rows[tool] for tool in tools if tool in rows):
        lines = insert[row] = []
        while (tool := waiting.popleft()) not in rows:
            lines.append(write(tool))
        if rows[tool] == row:
            drop.remove(row)
        else:
            lines.append(source.lines[rows[tool]])
    insert[_end_of_item(source, max(listed))] = [write(tool) for tool in waiting]
    return source.patch(drop, insert)


def _end_of_item(source: Source, row: int) -> int:
    """The row after an item and the more deeply indented notes under it."""
    item = source.lines[row]
    deeper = indent_of(item) + " "
    row += 1
    while row < len(source.lines) and source.lines[row].startswith(deeper) and source.lines[row].strip():
        row += 1
    return row
