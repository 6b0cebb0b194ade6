"""What makes a whole source unacceptable."""

from skillhub.core.words import gettext as _

from ..paths import leaves_its_folder
from ..problems import SkillFileError, quoted

MAX_SKILLS = 20_000
MAX_ENTRIES = 200_000
MAX_SOURCE_BYTES = 1024**3
_LONGEST_PATH = 1024


class SourceRefused(SkillFileError):
    """Nothing in the source can be imported."""


class Tally:
    """What one source holds so far, the archives inside it included."""

    def __init__(self) -> None:
        self._entries = self._bytes = 0

    def add(self, size: int) -> None:
        self._entries += 1
        self._bytes += size
        check_entries(self._entries)
        if self._bytes > MAX_SOURCE_BYTES:
            raise too_large()


def too_large() -> SourceRefused:
    return SourceRefused(_("The source is larger than 1 GiB unpacked. Import it in parts."))


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise SourceRefused(
            _("The source has more than %(limit)s files. Import only the folders with skills.")
            % {"limit": f"{MAX_ENTRIES:,}"}
        )


def check_skills(count: int) -> None:
    if count > MAX_SKILLS:
        raise SourceRefused(
            _("The source has more than %(limit)s skills. Import it in parts.") % {"limit": f"{MAX_SKILLS:,}"}
        )


def check_path(path: str) -> None:
    if leaves_its_folder(path) or "\0" in path:
        raise SourceRefused(
            _("The path %(path)s leads outside the source, so none of it is safe to import.") % {"path": quoted(path)}
        )
    if len(path) > _LONGEST_PATH:
        raise SourceRefused(
            _("The path %(path)s is over %(limit)s characters long. Shorten it.")
            % {"path": quoted(path), "limit": f"{_LONGEST_PATH:,}"}
        )
