"""What the address of a page on GitHub means, and where its files are downloaded from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from django.conf import settings

MOST_SLASHES_IN_A_REF = 5
_REPOSITORY = re.compile(r"(?P<owner>[A-Za-z0-9][\w-]*)/(?P<name>[\w.-]+?)(?:\.git)?", re.ASCII)
_PAGE = re.compile(_REPOSITORY.pattern + r"(?:/(?P<view>tree|blob)/(?P<rest>.+))?", re.ASCII)


@dataclass(frozen=True)
class Place:
    repository: str
    steps: tuple[str, ...]  # A branch, tag or commit, and then a path.
    is_file: bool

    @property
    def label(self) -> str:
        return f"github.com/{self.repository}"

    @property
    def file_url(self) -> str:
        return f"{settings.GITHUB_URL}/{self.repository}/raw/{quote('/'.join(self.steps))}"

    def archive_url(self, ref: str) -> str:
        return f"{settings.GITHUB_URL}/{self.repository}/archive/{quote(ref)}.zip"

    def readings(self) -> Iterator[tuple[str, str]]:
        """Each way to part the ref from the folder. A ref may hold slashes, so the address alone does not say."""
        if not self.steps:
            yield "HEAD", ""
        for cut in range(1, min(len(self.steps), MOST_SLASHES_IN_A_REF + 1) + 1):
            yield "/".join(self.steps[:cut]), "/".join(self.steps[cut:])


def is_shorthand(text: str) -> bool:
    return bool(_REPOSITORY.fullmatch(text))


def place_of(url: str) -> Place | None:
    """None for any other address, such as a release's download."""
    parts = urlsplit(url)
    found = _PAGE.fullmatch(parts.path.strip("/"))
    if not found or parts.hostname not in ("github.com", "www.github.com"):
        return None
    steps = tuple(filter(None, unquote(found["rest"] or "").split("/")))
    if {".", ".."} & {found["name"], *steps}:
        return None
    is_file = found["view"] == "blob" and len(steps) > 1
    if is_file and steps[-1].lower() == "skill.md":  # The skill is its whole folder.
        steps, is_file = steps[:-1], False
    return Place(f"{found['owner']}/{found['name']}", steps, is_file)
