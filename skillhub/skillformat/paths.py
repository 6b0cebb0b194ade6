"""Which paths a skill's files may have, so that writing them out on any system stays inside the skill's folder."""

import re
import unicodedata
from collections.abc import Collection, Mapping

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
            raise SkillFileError(f"The path {quoted(path)} {fault}. Rename the file.")
        if (other := files.setdefault(_folded(path), path)) != path:
            message = f"{quoted(other)} and {quoted(path)} are the same file on Windows or macOS. Rename one."
            raise SkillFileError(message)
    for folded, path in files.items():
        if folded.partition("/")[0] == MAIN_FILE.casefold():
            raise SkillFileError(f"{quoted(path)} would take the place of the skill's own {MAIN_FILE}. Rename it.")
        while folded := folded.rpartition("/")[0]:
            if folded in files:
                raise SkillFileError(f"{quoted(files[folded])} is both a file and a folder. Rename one.")


def check_sizes(sizes: Collection[int]) -> None:
    if len(sizes) > MAX_FILES:
        raise SkillFileError(f"The skill has {len(sizes):,} files, and the limit is {MAX_FILES:,}. Remove some.")
    if sum(sizes) > MAX_BUNDLE_BYTES:
        raise SkillFileError(f"The skill's files come to more than {MAX_BUNDLE_BYTES >> 20} MiB. Remove some.")


def leaves_its_folder(path: str) -> bool:
    # Windows drops the spaces that end a name, so ".. " is ".." there.
    return path.startswith("/") or bool(_DRIVE.match(path)) or any(part.rstrip() == ".." for part in path.split("/"))


def _fault(path: str) -> str:
    parts = path.split("/")
    if _CONTROLS.search(path):
        return "has a control character"
    if "\\" in path or ":" in path:
        return "has a backslash or a colon"
    if leaves_its_folder(path):
        return "leads outside the skill's folder"
    if not all(part.strip(". ") for part in parts):
        return "has a part with no name"
    if len(path) > MAX_PATH_LENGTH or any(len(part.encode()) > MAX_FILE_NAME_BYTES for part in parts):
        return "is too long"
    return f"is more than {MAX_PATH_DEPTH} folders deep" if len(parts) > MAX_PATH_DEPTH + 1 else ""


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
