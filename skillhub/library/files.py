"""The files that are bundled with a skill."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext

from skillhub.library.models import Blob, Draft, SkillVersion

Manifest = dict[str, list[Any]]


class StoredFiles(Mapping[str, bytes]):
    """Each is read from the database when it is asked for."""

    def __init__(self, holder: SkillVersion | Draft) -> None:
        self.manifest: Manifest = holder.manifest
        self._where = Q(draft=holder) if isinstance(holder, Draft) else Q()
        if holder.skill_id:
            self._where |= Q(skill=holder.skill_id)

    def __getitem__(self, path: str) -> bytes:
        blobs = Blob.objects.filter(self._where, digest=self.manifest[path][0])
        return bytes(blobs.values_list("data", flat=True)[0])

    def all(self) -> dict[str, bytes]:
        """In one query."""
        blobs = Blob.objects.filter(self._where, digest__in={digest for digest, _size in self.manifest.values()})
        by_digest = dict(blobs.values_list("digest", "data"))
        return {path: bytes(by_digest[digest]) for path, (digest, _size) in self.manifest.items()}

    def __contains__(self, path: object) -> bool:
        return path in self.manifest

    def __iter__(self) -> Iterator[str]:
        return iter(self.manifest)

    def __len__(self) -> int:
        return len(self.manifest)


class HeldFiles(StoredFiles):
    """Files that are in memory, for where a skill's stored ones are expected."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files, self.manifest = dict(files), manifest_of(files)

    def __getitem__(self, path: str) -> bytes:
        return self._files[path]

    def all(self) -> dict[str, bytes]:
        return dict(self._files)


def manifest_of(files: Mapping[str, bytes]) -> Manifest:
    if isinstance(files, StoredFiles):
        return files.manifest
    return {path: [hashlib.sha256(files[path]).hexdigest(), len(files[path])] for path in sorted(files)}


def refuse_inner_skills(paths: Iterable[str]) -> None:
    if any(path.lower().endswith("/skill.md") for path in paths):
        raise ValidationError(
            gettext("A SKILL.md in a folder would be read as a skill of its own. Choose another name.")
        )


def store(files: Mapping[str, bytes], manifest: Manifest, **holder: Any) -> None:
    """Saves the contents that this skill or draft does not have yet."""
    held = set(Blob.objects.filter(**holder).values_list("digest", flat=True)) if manifest else set()
    paths = {digest: path for path, (digest, _) in manifest.items() if digest not in held}
    Blob.objects.bulk_create([Blob(digest=digest, data=files[path], **holder) for digest, path in paths.items()], 20)


def as_text(data: bytes) -> str | None:
    """None for a file that is not text."""
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None
