"""Read, lint and write skill files. Pure: text in, values out."""

from .arguments import fill_arguments
from .editor import edit
from .lint import lint_tools
from .names import slugify, tool_key
from .problems import Problem, SkillFileError
from .reader import parse
from .skill import SkillFile
from .source import MAX_SKILL_BYTES
from .writer import compose

__all__ = [
    "MAX_SKILL_BYTES",
    "Problem",
    "SkillFile",
    "SkillFileError",
    "compose",
    "edit",
    "fill_arguments",
    "lint_tools",
    "parse",
    "slugify",
    "tool_key",
]
