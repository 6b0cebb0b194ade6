"""What makes a whole source unacceptable."""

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
    return SourceRefused("The source is larger than 1 GiB unpacked. Import it in parts.")


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise SourceRefused(f"The source has more than {MAX_ENTRIES:,} files. Import only the folders with skills.")


def check_skills(count: int) -> None:
    if count > MAX_SKILLS:
        raise SourceRefused(f"The source has more than {MAX_SKILLS:,} skills. Import it in parts.")


def check_path(path: str) -> None:
    if leaves_its_folder(path) or "\0" in path:
        raise SourceRefused(f"The path {quoted(path)} leads outside the source, so none of it is safe to import.")
    if len(path) > _LONGEST_PATH:
        raise SourceRefused(f"The path {quoted(path)} is over {_LONGEST_PATH:,} characters long. Shorten it.")
