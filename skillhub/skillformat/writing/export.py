"""A skill as a folder of files for use elsewhere. An export never grants anything in silence."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from skillhub.core.words import gettext

from ..names import MAX_FILE_NAME_BYTES, portable_name, slugify
from ..paths import MAIN_FILE, check_paths
from ..problems import Problem, SkillFileError, in_file, in_order, listed
from ..reading.commands import commands
from ..reading.frontmatter import Frontmatter
from ..reading.keys import MAX_DESCRIPTION_LENGTH
from ..reading.reader import read_parts
from ..reading.translations import DIGEST_KEY, digest_of, is_digest_of, language_of
from ..skill import SkillFile
from ..source import MAX_SKILL_BYTES, Source, decode
from .strict import other_fields, strict_text

_TOOLS_KEY = re.compile(rb"allowed[-_ ]?tools", re.IGNORECASE)


@dataclass(frozen=True)
class Exported:
    folder: str
    files: dict[str, bytes]  # SKILL.md among them.
    warnings: tuple[Problem, ...] = ()


class PreApproval(Problem):
    """A batch names all the skills that have this in one warning."""


def export_files(
    text: str, files: Mapping[str, bytes], *, slug: str, fallback_name: str = "", strict: bool
) -> Exported:
    """Raises SkillFileError if the text cannot be read or a path is unsafe."""
    source = Source(decode(text))
    skill, frontmatter = read_parts(source, fallback_name or slug)
    bundled = {path: files[path] for path in files}
    check_paths({path: len(data) for path, data in bundled.items()})
    folder = slugify(slug) or skill.slug
    if strict or not 0 < len(folder.encode()) <= MAX_FILE_NAME_BYTES:
        folder = portable_name(folder)
    warnings = list(commands(source, frontmatter))
    if strict:
        exported = strict_text(skill, other_fields(skill, frontmatter), folder)
        warnings += _losses(skill, frontmatter, exported)
        bundled = dict(_strict_companions(bundled, folder, text, exported, warnings))
    else:
        exported = text
        warnings += _pre_approval(skill, frontmatter)
    return Exported(folder, {MAIN_FILE: exported.encode(), **bundled}, in_order(warnings))


def _pre_approval(skill: SkillFile, frontmatter: Frontmatter | None) -> Iterator[Problem]:
    if frontmatter and skill.tools and not frontmatter.known["allowed-tools"].packed:
        message = gettext(
            'Other agents treat "allowed-tools" as pre-approval, and may run %(tools)s without asking. '
            "A strict export leaves it out."
        ) % {"tools": listed(skill.tools)}
        yield PreApproval(skill.tools_line, message)


def _losses(skill: SkillFile, frontmatter: Frontmatter | None, exported: str) -> Iterator[Problem]:
    restrictions = {
        "disable-model-invocation": not skill.model_invocable,
        "user-invocable": not skill.user_invocable,
        "disallowed-tools": bool(skill.disallowed_tools),
    }
    for key, applies in restrictions.items():
        if frontmatter and applies:
            message = gettext(
                'A strict export has no place for "%(key)s", so only Skillhub will obey it. A plain one keeps it.'
            ) % {"key": key}
            yield Problem(frontmatter.known[key].line, message)
    if len(skill.description) > MAX_DESCRIPTION_LENGTH:
        message = gettext("Other agents will see only the first 1,024 characters of the description. Shorten it.")
        yield Problem(skill.description_line, message)
    if not skill.description:
        yield Problem(
            skill.description_line, gettext("The description is empty, so other agents get the name. Write one.")
        )
    if len(exported.encode()) > MAX_SKILL_BYTES:
        yield Problem(
            None, gettext("The exported file is larger than 1 MiB, so Skillhub cannot import it again. Shorten it.")
        )


def _strict_companions(
    files: Mapping[str, bytes], folder: str, original: str, exported: str, warnings: list[Problem]
) -> Iterator[tuple[str, bytes]]:
    """Translations, and skills in subfolders, are skill files too and could pre-approve tools."""
    for path, data in files.items():
        place, _, name = path.rpartition("/")
        if name.lower() != MAIN_FILE.lower() and not language_of(name):
            yield path, data
            continue
        try:
            source = Source(decode(data))
            skill, frontmatter = read_parts(source, "")
        except SkillFileError as error:
            if _TOOLS_KEY.search(data.replace(b"\0", b"")):
                message = gettext("It was left out, because it lists tools and cannot be read. %(message)s") % {
                    "message": error.problem.message
                }
                warnings.append(in_file(path, Problem(error.problem.line, message)))
            else:
                yield path, data
            continue
        warnings += (in_file(path, problem) for problem in commands(source, frontmatter))
        fields = other_fields(skill, frontmatter)
        if is_digest_of(str(fields.get(DIGEST_KEY)).strip(), original):  # An up-to-date translation stays so.
            fields[DIGEST_KEY] = digest_of(exported)
        name = portable_name(place.rpartition("/")[2]) if place else folder
        yield path, strict_text(skill, fields, name).encode() if frontmatter else data
