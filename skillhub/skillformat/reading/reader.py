"""From text to a skill: choose the dialect, then apply the rules that all dialects share."""

from dataclasses import replace

from skillhub.core.words import gettext as _

from ..problems import Problem, SkillFileError, in_order, quoted
from ..skill import SkillFile
from ..source import Source, decode
from ..values import one_line
from .commands import commands
from .fields import read_fields
from .frontmatter import Frontmatter, has_frontmatter, read_frontmatter, refuse_misplaced
from .headings import read_headings
from .hidden import hidden_characters
from .keys import MAX_DESCRIPTION_LENGTH
from .markdown import first_paragraph
from .portability import portability

MAX_NAME_LENGTH = 200
MAX_TOOLS = 500


def parse(source: str | bytes, fallback_name: str = "", *, in_folder: bool = True) -> SkillFile:
    """Read one skill file. `fallback_name` is used if the file has no name of its own.

    It is taken to be the name of the file's folder, which Agent Skills wants the name to match, unless told otherwise.
    """
    lines = Source(decode(source))
    skill, frontmatter = read_parts(lines, fallback_name)
    _refuse_unusable(skill, lines)
    warnings = [*skill.warnings, *commands(lines, frontmatter), *hidden_characters(lines, frontmatter)]
    if not skill.description:
        message = _("The description is empty. Say when to use the skill, so that it gets picked.")
        warnings.append(Problem(skill.description_line, message))
    notes = portability(lines, frontmatter, fallback_name if in_folder else "")
    return replace(skill, warnings=in_order(warnings), portability=notes)


def read(source: Source, fallback_name: str) -> SkillFile:
    """What the file says, whether or not that makes a usable skill."""
    return read_parts(source, fallback_name)[0]


def read_parts(source: Source, fallback_name: str) -> tuple[SkillFile, Frontmatter | None]:
    if has_frontmatter(source):
        frontmatter = read_frontmatter(source)
        skill = read_fields(source, frontmatter)
        described = "description" in frontmatter.known
    else:
        refuse_misplaced(source)
        frontmatter, skill = None, read_headings(source)
        described = bool(skill.description)
    if not skill.name and (name := one_line(fallback_name)):
        message = _("The file gives no name, so %(name)s is used. %(advice)s") % {
            "name": quoted(name),
            "advice": _how_to_name(source),
        }
        skill = replace(skill, name=name, warnings=(*skill.warnings, Problem(skill.name_line, message)))
    if not described and (paragraph := first_paragraph(skill.instructions)):
        message = _("There is no description, so the first paragraph is used. Add one that says when to use the skill.")
        warnings = (*skill.warnings, Problem(skill.description_line, message))
        skill = replace(skill, description=paragraph[:MAX_DESCRIPTION_LENGTH].rstrip(), warnings=warnings)
    return skill, frontmatter


def _how_to_name(source: Source) -> str:
    if has_frontmatter(source):
        return _('Add a line such as "name: Trip planner" to the frontmatter.')
    return _('Start the file with a title such as "# Trip planner".')


def _refuse_unusable(skill: SkillFile, source: Source) -> None:
    if not skill.description and not skill.instructions:
        raise SkillFileError(_("The skill has neither a description nor instructions. Write at least one."))
    if not skill.name:
        raise SkillFileError(_("The skill has no name. %(advice)s") % {"advice": _how_to_name(source)})
    if len(skill.name) > MAX_NAME_LENGTH:
        message = _("The name has %(count)s characters. Shorten it to %(limit)s.") % {
            "count": f"{len(skill.name):,}",
            "limit": MAX_NAME_LENGTH,
        }
        raise SkillFileError(message, skill.name_line)
    if not skill.slug:
        message = _("The name %(name)s has no letter or digit to make a /command from. Add one.") % {
            "name": quoted(skill.name)
        }
        raise SkillFileError(message, skill.name_line)
    if max(len(skill.tools), len(skill.disallowed_tools)) > MAX_TOOLS:
        raise SkillFileError(
            _("The skill lists more than %(limit)s tools. List only those it uses.") % {"limit": MAX_TOOLS},
            skill.tools_line,
        )
