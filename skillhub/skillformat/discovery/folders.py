"""Folders that hold a SKILL.md, and which files belong to each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from skillhub.core.words import gettext

from ..names import portable_name, slugify
from ..paths import MAIN_FILE, check_paths, check_sizes
from ..problems import Problem, SkillFileError, listed, quoted
from ..reading.bundle import with_companions
from ..reading.reader import parse
from ..skill import SkillFile
from ..source import check_skill_size
from .items import Entry, Found, content_of

_CLUTTER = {"__macosx", ".ds_store", ".git", "thumbs.db", "desktop.ini", "icon\r"}


@dataclass
class Folder:
    main: Entry
    files: list[Entry] = field(default_factory=list)


def is_clutter(path: str) -> bool:
    return any(part in _CLUTTER or part.startswith("._") for part in path.lower().split("/"))


def is_main(path: str) -> bool:
    return path.rpartition("/")[2].lower() == MAIN_FILE.lower()


def group(entries: Iterable[Entry]) -> tuple[list[Folder], list[Entry]]:
    """The skill folders, each file in the nearest one above it, and the files that are in none."""
    entries = list(entries)
    folders: dict[str, Folder] = {}
    for entry in entries:
        if is_main(entry.path):
            folder = folders.setdefault(entry.path.rpartition("/")[0], Folder(entry))
            folder.main = min(folder.main, entry, key=lambda main: (main.is_link, main.path))  # Capitals sort first.
    loose: list[Entry] = []
    for entry in entries:
        place = entry.path.rpartition("/")[0]
        while place and place not in folders:
            place = place.rpartition("/")[0]
        if place not in folders:
            loose.append(entry)
        elif entry is not folders[place].main:
            folders[place].files.append(entry)
    return list(folders.values()), loose


def load_folder(folder: Folder, source_name: str) -> Iterator[Found]:
    main = folder.main
    if main.is_link:
        raise SkillFileError(
            gettext("This file is a link, and links are never followed. Import the skill that it points to.")
        )
    place = main.path.rpartition("/")[0]
    start = len(place) + 1 if place else 0
    plain = [entry for entry in folder.files if not entry.is_link and not is_main(entry.path)]
    check_skill_size(main.size)
    check_sizes([entry.size for entry in plain])
    for path, count in Counter(entry.path for entry in [main, *folder.files]).items():
        if count > 1:
            raise SkillFileError(
                gettext("The source holds %(path)s more than once. Remove all but one.") % {"path": quoted(path)}
            )
    check_paths({entry.path[start:]: entry.size for entry in plain})

    # A lone SKILL.md may have been pasted or downloaded, so its source's name need not be its folder's.
    in_folder = bool(place or folder.files)
    name = place.rpartition("/")[2] or source_name
    skill = parse(content_of(main), name, in_folder=in_folder)
    files: dict[str, bytes] = {}
    size = 0
    for entry in plain:
        data = files[entry.path[start:]] = content_of(entry)
        size += len(data)
        check_sizes([size])
    slug = slug_of(skill, name if in_folder else "")
    yield Found(main.path, slug, with_companions(skill, files), files, tuple(_warnings(folder, start)))


def slug_of(skill: SkillFile, folder_name: str = "") -> str:
    if skill.exported_as:
        return (
            skill.slug if skill.exported_as == portable_name(skill.slug) else slugify(skill.exported_as) or skill.slug
        )
    return (slugify(folder_name) if skill.named_by_folder else "") or skill.slug


def _warnings(folder: Folder, start: int) -> Iterator[Problem]:
    paths = [(entry.path[start:], entry.is_link) for entry in folder.files]
    if links := [path for path, is_link in paths if is_link]:
        yield Problem(
            None,
            gettext("Links are never followed, so these were left out: %(links)s. Add the real files.")
            % {"links": listed(links)},
        )
    if rivals := [path for path, is_link in paths if is_main(path) and not is_link]:
        yield Problem(
            None,
            gettext("A skill has one %(main_file)s, so these were left out: %(rivals)s. Rename them.")
            % {"main_file": MAIN_FILE, "rivals": listed(rivals)},
        )
    if garbled := [path for path, _ in paths if "\ufffd" in path]:
        yield Problem(
            None,
            gettext("These names were not stored as UTF-8 and lost letters: %(garbled)s. Rename them.")
            % {"garbled": listed(garbled)},
        )
