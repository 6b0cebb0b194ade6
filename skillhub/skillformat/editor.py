"""A form's changes, applied to an existing file with as little disturbance as its dialect allows."""

from collections.abc import Iterable
from contextlib import suppress

from . import edit_frontmatter, edit_headings
from .frontmatter import has_frontmatter
from .problems import SkillFileError
from .reader import parse, read
from .source import Source, decode
from .values import Values
from .writer import file_lines


def edit(
    text: str, *, name: str, description: str, instructions: str, tools: Iterable[str], fallback_name: str = ""
) -> str:
    """The file with these values. Raises SkillFileError if the file cannot be read or the result is not a skill.

    A file with no name gains one, unless `name` is the `fallback_name` that it is parsed with.
    """
    source = Source(decode(text))
    wanted = Values.tidy(name, description, instructions, tools)
    if Values.of(read(source, fallback_name)) == wanted:
        return text
    dialect = edit_frontmatter if has_frontmatter(source) else edit_headings
    # Reading the result back is the one sure test of whether the dialect can hold the values.
    for set_instructions in dialect.WAYS_TO_SET_INSTRUCTIONS:
        with suppress(SkillFileError):
            edited = source
            steps = (
                ("name", dialect.set_name),
                ("tools", dialect.set_tools),
                ("instructions", set_instructions),
                ("description", dialect.set_description),  # Last: a missing one is taken from the instructions.
            )
            current = read(edited, fallback_name)
            for field, step in steps:
                if getattr(current, field) != getattr(wanted, field):
                    edited = step(edited, wanted)
                    current = read(edited, fallback_name)
            if Values.of(parse(edited.text, fallback_name)) == wanted:
                return edited.text
    other_fields = edit_frontmatter.other_fields(source) if has_frontmatter(source) else []
    return parse(source.bom + source.newline.join([*file_lines(wanted, other_fields), ""])).text
