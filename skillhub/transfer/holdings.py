"""The skills that a user already has, indexed for the questions that an import asks of each newcomer."""

import hashlib
import json
from collections import defaultdict
from typing import NamedTuple

from skillhub.accounts.models import User
from skillhub.library.access import own_skills, visible_skills
from skillhub.library.files import Manifest
from skillhub.library.models import SkillVersion
from skillhub.skillformat import MAX_SLUG_LENGTH
from skillhub.transfer.models import Item


class Held(NamedTuple):
    pk: int
    slug: str
    name: str
    source: str
    note: str = ""  # Of its current version.


def _digest(name: str, text: str, manifest: Manifest | None) -> bytes:
    """The name counts, because a file with none takes its folder's."""
    return hashlib.sha256(json.dumps([name, manifest], sort_keys=True).encode() + text.encode()).digest()


def digest_of(item: Item) -> bytes:
    return _digest(item.name, item.text, None if item.text_only else item.manifest)


class Holdings:
    def __init__(self, user: User) -> None:
        self.by_slug: dict[str, Held] = {}
        # A team's skill gives way to the user's own, as a built-in one does.
        self.built_in = set(visible_skills(user).exclude(owner=user).values_list("slug", flat=True))
        self._by_source: dict[tuple[str, str], list[Held]] = defaultdict(list)
        self._by_digest: dict[bytes, Held] = {}
        self._digests: dict[int, tuple[bytes, ...]] = {}
        self._unread: dict[str, list[Held]] = defaultdict(list)
        self._last_suffix: dict[str, int] = {}
        self._reserved: set[str] = set()
        for row in own_skills(user).order_by("pk").values_list("pk", "slug", "name", "source", "current__note"):
            held = self.by_slug[row[1]] = Held(*row)
            self._by_source[held.source, held.name].append(held)
            self._unread[held.name].append(held)

    def identical(self, item: Item) -> Held | None:
        """Under any slug. Texts are read only for names that come up."""
        for held in self._unread.pop(item.name, ()):
            latest = SkillVersion.objects.filter(skill=held.pk).order_by("-number").values_list("text", "manifest")
            if content := latest.first():
                self.record(held, *content)
        return self._by_digest.get(digest_of(item))

    def from_same_source(self, item: Item) -> list[Held]:
        """The name must match too: Downloads/SKILL.md is another skill every day."""
        return self._by_source.get((item.source, item.name), []) if item.source else []

    def record(self, held: Held, text: str, manifest: Manifest) -> None:
        for outdated in self._digests.get(held.pk, ()):
            self._by_digest.pop(outdated, None)
        self._digests[held.pk] = (_digest(held.name, text, manifest), _digest(held.name, text, None))
        self._by_digest |= dict.fromkeys(self._digests[held.pk], held)
        self.by_slug[held.slug] = held

    def is_free(self, slug: str) -> bool:
        return not (slug in self.by_slug or slug in self.built_in or slug in self._reserved)

    def reserve(self, slug: str) -> None:
        self._reserved.add(slug)

    def free_slug(self, wanted: str) -> str:
        slug, number = wanted, self._last_suffix.get(wanted, 2)
        while not self.is_free(slug):
            self._last_suffix[wanted] = number
            slug = f"{wanted[: MAX_SLUG_LENGTH - len(str(number)) - 1].rstrip('-')}-{number}"
            number += 1
        return slug
