"""The heading form: a title, a description, then "## Instructions" and "## Tools"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from skillhub.core.words import gettext as _

from ..problems import Problem, abridge, quoted
from ..skill import SkillFile
from ..source import Source, indent_of
from ..values import distinct, one_line, tidy_markdown
from .markdown import fenced_rows, is_aside, is_rule, without_description_label
from .toollist import means_no_tools, tool_on_line

_TITLE = re.compile(r"\s*+#\s++(?=\S)")
_SECTION = re.compile(r"\s*+##\s")
_INSTRUCTIONS = re.compile(r"\s*+##[\s*]*+(?:instructions|rules)[\s*:：#]*+$", re.IGNORECASE)
_TOOLS = re.compile(r"\s*+##[\s*]*+(?:tools|capabilities)\b", re.IGNORECASE)
_PLAIN_TOOLS = re.compile(r"(?:\W*+(?:tools|capabilities|and|used|available|required))++\W*+$", re.IGNORECASE)
_SECOND_NAME = re.compile(r"[^`]*+`[^`]++`[\s,;/&]++(?:and\s++)?`([^`]++)`")


@dataclass
class Outline:
    """Which rows hold what. Any section that is not the title's or a tool list counts as instructions."""

    title: int | None = None
    description: list[int] = field(default_factory=list)
    after_description: int = 0
    instructions: list[int] = field(default_factory=list)
    instruction_headings: list[int] = field(default_factory=list)
    tool_sections: list[range] = field(default_factory=list)  # Without their headings.
    tools: dict[int, str] = field(default_factory=dict)
    warnings: list[Problem] = field(default_factory=list)


def read_headings(source: Source) -> SkillFile:
    outline, lines = outline_of(source), source.lines
    description = (
        without_description_label(lines[row].strip()) for row in outline.description if not is_rule(lines[row])
    )
    return SkillFile(
        text=source.text,
        name="" if outline.title is None else _title_text(lines[outline.title]),
        description="\n".join(filter(None, description)),
        instructions=tidy_markdown("\n".join(lines[row] for row in outline.instructions)),
        tools=distinct(outline.tools.values()),
        name_line=(outline.title or 0) + 1,
        description_line=next(iter(source.filled(outline.description)), outline.title or 0) + 1,
        tools_line=min(outline.tools, default=0) + 1,
        warnings=tuple(abridge(outline.warnings)),
    )


def _title_text(line: str) -> str:
    text = line.strip()[1:].strip()
    bare = text.rstrip("#")
    return one_line(bare if bare.endswith(" ") else text)  # "# Title #", but not "# C#".


def outline_of(source: Source) -> Outline:
    outline, lines = Outline(), source.lines
    fenced, unclosed = fenced_rows(lines)
    if unclosed is not None:
        message = _("This code block is never closed, so no heading after it was read. Add the closing fence.")
        outline.warnings.append(Problem(unclosed + 1, message))
    starts = [*_heading_rows(source, fenced, outline), len(lines)]
    outline.instructions.extend(range(source.first_row, starts[0]))
    for start, stop in pairwise(starts):
        content = range(start + 1, stop)
        if start == outline.title:
            for row in content:
                (outline.instructions if is_aside(lines[row]) else outline.description).append(row)
            outline.after_description = stop
        elif _TOOLS.match(lines[start]):
            _read_tools(lines, content, fenced, outline)
            if not _PLAIN_TOOLS.match(lines[start]) and any(row in outline.tools for row in content):
                message = _('This section is read as the tool list. Call it "## Tools", or rename it if it is advice.')
                outline.warnings.append(Problem(start + 1, message))
        elif _INSTRUCTIONS.match(lines[start]):
            outline.instruction_headings.append(start)
            filled = source.filled(content)
            outline.instructions.extend(range(filled[0] if filled else stop, stop))
        else:
            outline.instructions.extend(range(start, stop))
    return outline


def _heading_rows(source: Source, fenced: set[int], outline: Outline) -> Iterator[int]:
    for row, line in enumerate(source.lines):
        if "#" not in line or row in fenced:
            continue
        # Further down, a deeply indented "# " is more likely a comment in code.
        if outline.title is None and _TITLE.match(line) and (row == source.first_row or len(indent_of(line)) < 4):
            outline.title = row
            yield row
        elif _SECTION.match(line) or _INSTRUCTIONS.match(line) or _TOOLS.match(line):
            yield row


def _read_tools(lines: list[str], rows: range, fenced: set[int], outline: Outline) -> None:
    outline.tool_sections.append(rows)
    unread = []
    for row in rows:
        line = lines[row]
        if not line.strip():
            continue
        if row not in fenced and (tool := tool_on_line(line)):
            outline.tools[row] = tool
            if second := _SECOND_NAME.match(line):
                message = _("Only the first tool on a line counts. Give %(name)s a line of its own.") % {
                    "name": quoted(second[1])
                }
                outline.warnings.append(Problem(row + 1, message))
        elif not _is_harmless(line):
            unread.append(row)
    if unread:
        message = _(
            "This line is in the tool list but names no tool, so it has no effect. Put the tool's name "
            'in backticks, or move the text under "## Instructions".'
        )
        outline.warnings.append(Problem(unread[0] + 1, message))


def _is_harmless(line: str) -> bool:
    """A lead-in, a subheading, or more about the tool above."""
    return line.rstrip().endswith(":") or line.startswith(("###", "  ", "\t")) or is_rule(line) or means_no_tools(line)
