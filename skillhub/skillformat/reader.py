"""From text to a skill: choose the dialect, then apply the rules that all dialects share."""

import re
from dataclasses import replace

from .fields import read_fields
from .frontmatter import has_frontmatter, read_frontmatter, refuse_misplaced
from .headings import read_headings
from .markdown import first_match, first_paragraph
from .problems import Problem, SkillFileError, quoted
from .skill import SkillFile
from .source import Source, decode
from .values import one_line

MAX_NAME_LENGTH = 200
MAX_TOOLS = 500
_PORTABLE_DESCRIPTION_LENGTH = 1024
_INLINE_COMMAND = re.compile(r"(?<!\S)!`[^`]++`|^\s*+(?:`{3,}+|~{3,}+) *+!")


def parse(source: str | bytes, fallback_name: str = "") -> SkillFile:
    """Read one skill file. `fallback_name`, such as its folder's, is used if the file has no name of its own."""
    lines = Source(decode(source))
    skill = read(lines, fallback_name)
    _refuse_unusable(skill, lines)
    warnings = sorted([*skill.warnings, *_advice(skill, lines)], key=lambda problem: problem.line or 0)
    return replace(skill, warnings=tuple(warnings))


def read(source: Source, fallback_name: str) -> SkillFile:
    """What the file says, whether or not that makes a usable skill."""
    if has_frontmatter(source):
        frontmatter = read_frontmatter(source)
        skill = read_fields(source, frontmatter)
        described = "description" in frontmatter.known
    else:
        refuse_misplaced(source)
        skill = read_headings(source)
        described = bool(skill.description)
    if not skill.name and (name := one_line(fallback_name)):
        message = f"The file gives no name, so {quoted(name)} is used. {_how_to_name(source)}"
        skill = replace(skill, name=name, warnings=(*skill.warnings, Problem(None, message)))
    if not described and (paragraph := first_paragraph(skill.instructions)):
        message = "There is no description, so the first paragraph is used. Add one that says when to use the skill."
        paragraph = paragraph[:_PORTABLE_DESCRIPTION_LENGTH].rstrip()
        skill = replace(skill, description=paragraph, warnings=(*skill.warnings, Problem(None, message)))
    return skill


def _how_to_name(source: Source) -> str:
    if has_frontmatter(source):
        return 'Add a line such as "name: Trip planner" to the frontmatter.'
    return 'Start the file with a title such as "# Trip planner".'


def _refuse_unusable(skill: SkillFile, source: Source) -> None:
    if not skill.description and not skill.instructions:
        raise SkillFileError("The skill has neither a description nor instructions. Write at least one.")
    if not skill.name:
        raise SkillFileError(f"The skill has no name. {_how_to_name(source)}")
    if len(skill.name) > MAX_NAME_LENGTH:
        raise SkillFileError(f"The name has {len(skill.name):,} characters. Shorten it to {MAX_NAME_LENGTH}.")
    if not skill.slug:
        raise SkillFileError(f"The name {quoted(skill.name)} has no letter or digit to make a /command from. Add one.")
    if max(len(skill.tools), len(skill.disallowed_tools)) > MAX_TOOLS:
        raise SkillFileError(f"The skill lists more than {MAX_TOOLS} tools. List only those it uses.", skill.tools_line)


def _advice(skill: SkillFile, source: Source) -> list[Problem]:
    problems = []
    if not skill.description:
        problems.append(Problem(None, "The description is empty. Say when to use the skill, so that it gets picked."))
    if len(skill.description) > _PORTABLE_DESCRIPTION_LENGTH:
        message = "The description is over 1,024 characters, which other agents cut or refuse. Shorten it."
        problems.append(Problem(None, message))
    if "!" in skill.instructions and (line := first_match(_INLINE_COMMAND, source.lines)):
        message = 'Skillhub never runs commands marked with "!", but other agents may. Remove any you do not trust.'
        problems.append(Problem(line, message))
    return problems
