"""Read, lint and write skill files. Pure: text in, values out."""

from .arguments import fill_arguments
from .diffs import DiffLine, diff
from .lint import lint_tools
from .names import slugify, tool_key
from .paths import MAX_BUNDLE_BYTES, MAX_FILES, check_paths
from .problems import Problem, SkillFileError
from .reading.bundle import parse_bundle
from .reading.reader import parse
from .skill import SkillFile
from .source import MAX_SKILL_BYTES
from .writing.editor import edit
from .writing.writer import compose

__all__ = [
    "MAX_BUNDLE_BYTES",
    "MAX_FILES",
    "MAX_SKILL_BYTES",
    "DiffLine",
    "Problem",
    "SkillFile",
    "SkillFileError",
    "check_paths",
    "compose",
    "diff",
    "edit",
    "fill_arguments",
    "lint_tools",
    "parse",
    "parse_bundle",
    "slugify",
    "tool_key",
]
