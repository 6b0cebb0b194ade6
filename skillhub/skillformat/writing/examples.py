"""Adding example messages to a file, in whatever dialect it is."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from skillhub.core.words import gettext as _

from ..problems import SkillFileError
from ..reading.frontmatter import has_frontmatter, read_frontmatter
from ..reading.reader import parse
from ..reading.yamltext import Value
from ..source import Source, decode, indent_of
from ..values import Values, distinct
from . import edit_frontmatter, edit_headings
from .repack import repack
from .writer import file_lines, scalar


def add_examples(text: str, examples: Iterable[str], fallback_name: str = "") -> str:
    """The file with these too, each on one line. Raises SkillFileError if it cannot hold them."""
    before = parse(text, fallback_name)
    new = [each for each in distinct(" ".join(each.split()) for each in examples) if each not in before.examples]
    if not new:
        return text
    for edited in _ways(Source(decode(text)), Values.of(before), new):
        with suppress(SkillFileError):
            after = parse(edited, fallback_name)
            if set(after.examples) == {*before.examples, *new} and Values.of(after) == Values.of(before):
                return edited
    raise SkillFileError(_('The example could not be added to this file. Write it under "examples" yourself.'))


def _ways(source: Source, values: Values, new: list[str]) -> Iterator[str]:
    """The one that disturbs least comes first."""
    items = [f"- query: {scalar(each)}" for each in new]
    block = ["examples:", *(f"  {item}" for item in items)]
    if not has_frontmatter(source):
        yield _afresh(source, values, [*edit_headings.notes_as_comments(source), *block])
        return
    frontmatter = read_frontmatter(source)
    entry = frontmatter.known.get("examples")
    old: list[Value] = (
        [] if not (entry and entry.value) else entry.value if isinstance(entry.value, list) else [entry.value]
    )
    added: list[Value] = [{"query": each} for each in new]
    whole = old + added
    if frontmatter.packed and (not entry or entry.packed):
        with suppress(SkillFileError):
            others = frontmatter.packed.others | {entry.key if entry else "examples": whole}
            yield repack(source, replace(frontmatter.packed, others=others)).text
    if not entry:
        yield source.patch([], {frontmatter.closing_row: [frontmatter.indent + line for line in block]}).text
    elif not entry.packed:
        rows = source.filled(entry.rows)
        if dashed := [source.lines[row] for row in rows[1:] if source.lines[row].lstrip().startswith("-")]:
            yield source.patch([], {rows[-1] + 1: [indent_of(dashed[0]) + item for item in items]}).text
        yield edit_frontmatter.set_field(
            source, "examples", "", *(f"  - {edit_frontmatter.flow(each)}" for each in old), *block[1:]
        ).text
    kept = [line for line in edit_frontmatter.other_fields(source) if not (entry and line.startswith(f"{entry.key}:"))]
    yield _afresh(source, values, [*kept, f"examples: {edit_frontmatter.flow(whole)}"])


def _afresh(source: Source, values: Values, other_fields: list[str]) -> str:
    return source.bom + source.newline.join([*file_lines(values, other_fields), ""])
