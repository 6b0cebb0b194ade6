"""SKILL.<language>.md: the same skill in other words. A translation grants nothing."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from skillhub.core.text import with_unix_lines
from skillhub.core.words import gettext

from ..languages import best_language
from ..names import tool_key
from ..problems import Problem, SkillFileError, in_file
from ..skill import SkillFile, Translation
from ..source import BOM, Source, decode
from ..values import distinct
from .frontmatter import Frontmatter
from .hidden import hidden_characters
from .reader import read_parts

DIGEST_KEY = "translation-source-sha256"
MAX_TRANSLATIONS = 50

# Few languages have a three-letter code, and SKILL.old.md or SKILL.bak.md is none of them.
_TRANSLATION = re.compile(r"skill\.((?:[a-z]{2}|fil|yue|haw|ceb|ckb)(?:[-_][a-z0-9]{2,8}){0,2})\.md", re.I | re.ASCII)


def language_of(path: str) -> str | None:
    match = _TRANSLATION.fullmatch(path)
    return match[1] if match else None


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def is_digest_of(digest: str, text: str) -> bool:
    """Saving the original on Windows changes its bytes but does not date its translations."""
    return digest.lower() in {digest_of(text), digest_of(with_unix_lines(text.lstrip(BOM)))}


def _read(data: bytes) -> tuple[Source, SkillFile, Frontmatter | None]:
    source = Source(decode(data))
    translation, frontmatter = read_parts(source, "")
    if not translation.description and not translation.instructions:
        raise SkillFileError(gettext("It has neither a description nor instructions. Write them, or remove the file."))
    return source, translation, frontmatter


def in_language(skill: SkillFile, files: Mapping[str, bytes], language: str) -> SkillFile:
    """Only the description and the instructions change: tools and restrictions are always those of SKILL.md."""
    offered = {language_of(path) or "": path for path in sorted(filter(language_of, files))[:MAX_TRANSLATIONS]}
    if not (best := offered and best_language(language, offered, skill.description)):
        return skill
    description, instructions = _words(files[offered[best]])
    return replace(skill, description=description or skill.description, instructions=instructions or skill.instructions)


@lru_cache(maxsize=64)
def _words(data: bytes) -> tuple[str, str]:
    try:
        _, translation, _ = _read(data)
    except SkillFileError:
        return "", ""
    return translation.description, translation.instructions


def with_translations(skill: SkillFile, files: Mapping[str, bytes]) -> SkillFile:
    paths = sorted((path, language) for path in files if (language := language_of(path)))
    if not paths:
        return skill
    read, triggers = list(skill.translations), list(skill.triggers)
    cues, warnings = list(skill.translated_cues), list(skill.warnings)
    for path, language in paths[:MAX_TRANSLATIONS]:
        try:
            source, translation, frontmatter = _read(files[path])
        except SkillFileError as error:
            problems = [
                Problem(
                    error.problem.line,
                    gettext("This translation is not used. %(message)s") % {"message": error.problem.message},
                )
            ]
        else:
            read.append(
                Translation(language, translation.name, translation.description, translation.examples, translation.chip)
            )
            triggers += translation.triggers
            cues += [translation.name, translation.description, translation.when_to_use, *translation.examples]
            problems = [*_disagreements(skill, translation, frontmatter), *hidden_characters(source, frontmatter)]
        warnings += (in_file(path, problem) for problem in problems)
    if len(paths) > MAX_TRANSLATIONS:
        warnings.append(
            Problem(
                None,
                gettext("Only the first %(limit)s translations are used. Remove the rest.")
                % {"limit": MAX_TRANSLATIONS},
            )
        )
    original = {skill.name, skill.description, skill.when_to_use, *skill.examples}
    return replace(
        skill,
        translations=tuple(read),
        triggers=distinct(triggers),
        translated_cues=distinct(cue for cue in cues if cue not in original),
        warnings=tuple(warnings),
    )


def _disagreements(skill: SkillFile, translation: SkillFile, frontmatter: Frontmatter | None) -> Iterator[Problem]:
    if set(map(tool_key, translation.tools)) != set(map(tool_key, skill.tools)):
        message = gettext(
            "The tools differ from those in SKILL.md, which are the ones that count. Make the lists the same."
        )
        yield Problem(translation.tools_line, message)
    entry = frontmatter.find(DIGEST_KEY) if frontmatter else None
    if entry and entry.value and not is_digest_of(str(entry.value).strip(), skill.text):
        yield Problem(
            entry.line,
            gettext('SKILL.md has changed since this was translated. Update it, then set "%(key)s" to %(digest)s.')
            % {"key": DIGEST_KEY, "digest": digest_of(skill.text)},
        )
