"""Find, read, lint, diff and write skill files. Pure: text and bytes in, values out."""

from .arguments import fill_arguments
from .diffs import DiffLine, diff
from .discovery.archives import archive_entries, is_archive
from .discovery.discover import Discovery, discover
from .discovery.items import Entry, Failure, Found, FoundTool
from .discovery.limits import MAX_ENTRIES, MAX_SKILLS, MAX_SOURCE_BYTES, SourceRefused
from .languages import best_language
from .lint import lint_tools
from .names import MAX_SLUG_LENGTH, slugify, tool_key
from .paths import MAX_BUNDLE_BYTES, MAX_FILES, check_paths, is_script
from .problems import Problem, SkillFileError
from .reading.bundle import parse_bundle
from .reading.reader import parse
from .reading.translations import in_language, language_of
from .skill import SkillFile
from .source import MAX_SKILL_BYTES
from .writing.editor import edit
from .writing.examples import add_examples
from .writing.export import Exported, PreApproval, export_files
from .writing.translation import to_translate
from .writing.writer import compose

__all__ = [
    "MAX_BUNDLE_BYTES",
    "MAX_ENTRIES",
    "MAX_FILES",
    "MAX_SKILLS",
    "MAX_SKILL_BYTES",
    "MAX_SLUG_LENGTH",
    "MAX_SOURCE_BYTES",
    "DiffLine",
    "Discovery",
    "Entry",
    "Exported",
    "Failure",
    "Found",
    "FoundTool",
    "PreApproval",
    "Problem",
    "SkillFile",
    "SkillFileError",
    "SourceRefused",
    "add_examples",
    "archive_entries",
    "best_language",
    "check_paths",
    "compose",
    "diff",
    "discover",
    "edit",
    "export_files",
    "fill_arguments",
    "in_language",
    "is_archive",
    "is_script",
    "language_of",
    "lint_tools",
    "parse",
    "parse_bundle",
    "slugify",
    "to_translate",
    "tool_key",
]
