"""Which paths a skill's files may have, so that writing them out on any system stays inside the skill's folder."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from skillhub.core.words import gettext as _

from .names import MAX_FILE_NAME_BYTES
from .problems import SkillFileError, quoted

MAIN_FILE = "SKILL.md"
MAX_FILES = 1000
MAX_BUNDLE_BYTES = 50 * 1024 * 1024
MAX_PATH_LENGTH = 512
MAX_PATH_DEPTH = 20

# Direction marks are here because they can disguise a file's ending.
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_DRIVE = re.compile(r"[A-Za-z]:")

_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")
_READ_ONLY = re.compile(r".+\.(md|markdown|txt|rst|csv|tsv|json|jsonl|ya?ml)|licen[cs]e|notice|readme|copying")
_PROGRAM_FOLDER = re.compile(r"\..*|(script|s?bin|hook|command|agent|workflow|plugin|monitor|task|node_module)s?")
# Data by their endings, but package managers, build tools and agents act on them.
_MANIFEST = re.compile(
    r"\..*|(.*[-_.])?(requirements|constraints)([-_.].*)?\.txt|(cmakelists|conanfile)\.txt"
    r"|(claude|agents|gemini)(\.local)?\.md"
    r"|(.*[-_.])?(package|lock|shrinkwrap|composer|deno|manifest|plugin|marketplace|extension|hooks|mcp|lsp|settings"
    r"|tasks|launch|devcontainer|opencode|compose|taskfile|action|environment|playbook|pipelines|serverless|lefthook"
    r"|pubspec|mkdocs|cloudbuild|buildspec|workspace|[tj]sconfig)([-_.].*)?\.(json|ya?ml)"
)


def check_paths(sizes: Mapping[str, int]) -> None:
    """`sizes` has every file but SKILL.md. Raises SkillFileError if they are unsafe, too many or too large."""
    check_sizes(sizes.values())
    files: dict[str, str] = {}
    for path in sizes:
        if fault := _fault(path):
            raise SkillFileError(fault % {"path": quoted(path), "limit": MAX_PATH_DEPTH})
        if (other := files.setdefault(_folded(path), path)) != path:
            message = _("%(other)s and %(path)s are the same file on Windows or macOS. Rename one.") % {
                "other": quoted(other),
                "path": quoted(path),
            }
            raise SkillFileError(message)
    for folded, path in files.items():
        if folded.partition("/")[0] == MAIN_FILE.casefold():
            raise SkillFileError(
                _("%(path)s would take the place of the skill's own %(main_file)s. Rename it.")
                % {"path": quoted(path), "main_file": MAIN_FILE}
            )
        while folded := folded.rpartition("/")[0]:
            if folded in files:
                raise SkillFileError(
                    _("%(name)s is both a file and a folder. Rename one.") % {"name": quoted(files[folded])}
                )


def check_sizes(sizes: Collection[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise SkillFileError(
            _("The skill has %(count)s files, and the limit is %(limit)s. Remove some.")
            % {"count": f"{len(sizes):,}", "limit": f"{MAX_FILES:,}"}
        )
    if sum(sizes) > MAX_BUNDLE_BYTES:
        raise SkillFileError(
            _("The skill's files come to more than %(limit)s MiB. Remove some.") % {"limit": MAX_BUNDLE_BYTES >> 20}
        )


def leaves_its_folder(path: str) -> bool:
    # Windows drops the spaces that end a name, so ".. " is ".." there.
    return path.startswith("/") or bool(_DRIVE.match(path)) or any(part.rstrip() == ".." for part in path.split("/"))


def _fault(path: str) -> str:
    parts = path.split("/")
    if _CONTROLS.search(path):
        return _("The path %(path)s has a control character. Rename the file.")
    if "\\" in path or ":" in path:
        return _("The path %(path)s has a backslash or a colon. Rename the file.")
    if leaves_its_folder(path):
        return _("The path %(path)s leads outside the skill's folder. Rename the file.")
    if not all(part.strip(". ") for part in parts):
        return _("The path %(path)s has a part with no name. Rename the file.")
    if len(path) > MAX_PATH_LENGTH or any(len(part.encode()) > MAX_FILE_NAME_BYTES for part in parts):
        return _("The path %(path)s is too long. Rename the file.")
    return (
        _("The path %(path)s is more than %(limit)s folders deep. Rename the file.")
        if len(parts) > MAX_PATH_DEPTH + 1
        else ""
    )


def _folded(path: str) -> str:
    """Equal for two paths that some common file system takes for one."""
    folded = unicodedata.normalize("NFD", unicodedata.normalize("NFD", path).casefold())
    return "/".join(part.rstrip(". ") for part in folded.split("/"))


def is_markdown(path: str) -> bool:
    return _folded(path).endswith(_MARKDOWN)


def is_only_read(path: str) -> bool:
    """Whether it is plainly reading matter or data. No list of what can run is ever whole, so this lists the rest."""
    *folders, name = _folded(path).split("/")
    is_acted_on = _MANIFEST.fullmatch(name) or any(map(_PROGRAM_FOLDER.fullmatch, folders))
    return bool(_READ_ONLY.fullmatch(name)) and not is_acted_on


def is_script(path: str) -> bool:
    endings = (
        ".bash",
        ".bat",
        ".cjs",
        ".cmd",
        ".exe",
        ".js",
        ".mjs",
        ".php",
        ".pl",
        ".ps1",
        ".py",
        ".rb",
        ".sh",
        ".ts",
        ".zsh",
    )
    return path.startswith("scripts/") or path.lower().endswith(endings)
