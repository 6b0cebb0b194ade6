"""A skill together with the files beside it that change what it means."""

from collections.abc import Mapping
from dataclasses import replace

from ..paths import is_script
from ..problems import Problem, listed
from ..skill import SkillFile
from .codex import with_codex_settings
from .reader import parse
from .translations import with_translations


def parse_bundle(text: str, files: Mapping[str, bytes], fallback_name: str = "") -> SkillFile:
    """`files` is everything but SKILL.md. Only translations and agents/openai.yaml are read from it."""
    return with_companions(parse(text, fallback_name), files)


def with_companions(skill: SkillFile, files: Mapping[str, bytes]) -> SkillFile:
    skill = with_codex_settings(with_translations(skill, files), files)
    if scripts := sorted(filter(is_script, files)):
        message = f"Skillhub keeps this skill's scripts but does not run them: {listed(scripts)}."
        skill = replace(skill, portability=(*skill.portability, Problem(None, message)))
    return skill
