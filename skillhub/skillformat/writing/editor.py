"""A form's changes, applied to an existing file with as little disturbance as its dialect allows."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from ..problems import SkillFileError
from ..reading.frontmatter import has_frontmatter
from ..reading.reader import parse, read
from ..source import Source, decode
from ..values import Values
from . import edit_frontmatter, edit_headings
from .writer import file_lines

Setters = Mapping[str, Callable[[Source, Values], Source]]

# The description comes last, because a missing one is taken from the instructions.
_ORDER = ("name", "tools", "instructions", "description")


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
    kept = _other_fields(source)
    for setters in edit_frontmatter.WAYS if has_frontmatter(source) else edit_headings.WAYS:
        # Reading the result back is the one sure test of whether the file could hold the values.
        with suppress(SkillFileError):
            edited = _apply(setters, source, wanted, fallback_name)
            if Values.of(parse(edited.text, fallback_name)) == wanted and set(kept) <= set(_other_fields(edited)):
                return edited.text
    kept = kept if has_frontmatter(source) else edit_headings.notes_as_comments(source)
    rewritten = source.bom + source.newline.join([*file_lines(wanted, kept), ""])
    return parse(rewritten).text


def _apply(setters: Setters, source: Source, wanted: Values, fallback_name: str) -> Source:
    current = read(source, fallback_name)
    for field in _ORDER:
        if getattr(current, field) != getattr(wanted, field):
            source = setters[field](source, wanted)
            current = read(source, fallback_name)
    return source


def _other_fields(source: Source) -> list[str]:
    return edit_frontmatter.other_fields(source) if has_frontmatter(source) else []
