"""A skill together with the files beside it that change what it means."""

from collections.abc import Mapping
from dataclasses import replace

from ..cases.reading import read_case_files
from ..paths import is_script
from ..skill import SkillFile
from .codex import with_codex_settings
from .reader import parse
from .translations import with_translations


def parse_bundle(text: str, files: Mapping[str, bytes], fallback_name: str = "") -> SkillFile:
    """`files` is everything but SKILL.md. Only translations, agents/openai.yaml and evals/*.json are read."""
    return with_companions(parse(text, fallback_name), files)


def with_companions(skill: SkillFile, files: Mapping[str, bytes]) -> SkillFile:
    skill = with_codex_settings(with_translations(skill, files), files)
    skill = _with_problems_of_cases(skill, files)
    # Code that the instructions never name, outside scripts/, is a template or an example.
    scripts = [
        path
        for path in sorted(filter(is_script, files))
        if path.startswith("scripts/") or path.rpartition("/")[2] in skill.instructions
    ]
    return replace(skill, scripts=tuple(scripts)) if scripts else skill


def _with_problems_of_cases(skill: SkillFile, files: Mapping[str, bytes]) -> SkillFile:
    suite = read_case_files(skill, files)
    problems = (*suite.errors, *suite.warnings)
    return replace(skill, warnings=(*skill.warnings, *problems)) if problems else skill
