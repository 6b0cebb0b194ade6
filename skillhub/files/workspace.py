"""Finding, reading and saving a user's files. Every function takes paths as they were typed."""

import itertools
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Collate
from django.db.models.lookups import IsNull
from django.utils import timezone
from django.utils.translation import gettext as _

from skillhub.accounts.models import User
from skillhub.core.prepared import prepared_values
from skillhub.files import access, paths, quota
from skillhub.files.errors import WorkspaceError as WorkspaceError
from skillhub.files.models import Chunk, Content, File

CHUNK_BYTES = 2**20
WILDCARDS = frozenset("*?[")


@contextmanager
def changing(user: User) -> Iterator[None]:
    """One change to a workspace at a time, so that names, folders and limits stay right."""
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).only("pk").get(pk=user.pk)
        yield


def at(user: User, path: str) -> File | None:
    return access.own_files(user).filter(key=paths.key(paths.clean(path))).first()


def find(user: User, path: str) -> File:
    """A file or a folder, but not the top one."""
    if not (file := at(user, paths.named(path))):
        raise WorkspaceError(_("There is nothing at %(path)s in the workspace.") % {"path": paths.clean(path)})
    return file


def find_file(user: User, path: str) -> File:
    if (file := find(user, path)).is_folder:
        raise WorkspaceError(_("%(path)s is a folder, not a file.") % {"path": file.path})
    return file


def folder_path(user: User, path: str) -> str:
    """As it is spelled in the workspace."""
    if not paths.clean(path):
        return ""
    if not (folder := find(user, path)).is_folder:
        raise WorkspaceError(_("%(path)s is a file, not a folder.") % {"path": folder.path})
    return folder.path


def children(user: User, folder: str) -> QuerySet[File]:
    """Folders first."""
    found = access.own_files(user).filter(folder_key=paths.key(folder))
    return found.order_by(IsNull(F("content"), False), _by_key())


def below(user: User, folder: str) -> QuerySet[File]:
    return access.own_files(user).filter(key__startswith=paths.join(paths.key(folder), ""))


def search(user: User, folder: str, query: str) -> QuerySet[File]:
    """Each word must be in the path. One with a wildcard, such as `*.pdf`, must fit the name or the whole path."""
    words = set(paths.key(query[: paths.MAX_PATH_BYTES]).split())
    patterns = {word for word in words if not WILDCARDS.isdisjoint(word)}
    found = below(user, folder).filter(*(Q(key__contains=word) for word in words - patterns))
    if patterns:
        fitting = [pk for pk, key in found.values_list("pk", "key") if all(_fits(each, key) for each in patterns)]
        found = found.filter(pk__in=fitting)
    return found.order_by(_by_key())


def _by_key() -> Collate:
    """By code point, whatever the database's language is."""
    return Collate("key", "C" if connection.vendor == "postgresql" else "BINARY")


def _fits(word: str, key: str) -> bool:
    pattern = word.removeprefix("**/")
    return word in key or fnmatchcase(paths.name(key), pattern) or fnmatchcase(key, pattern)


def read(user: User, path: str) -> bytes:
    file = find_file(user, path)
    return bytes_of(file.content_id)


def bytes_of(content_id: int | None) -> bytes:
    return b"".join(Chunk.objects.filter(content=content_id).order_by("pk").values_list("data", flat=True))


def pieces_of(content_id: int | None) -> Iterator[bytes]:
    """One is held at a time, and no cursor in between."""
    return (bytes(data) for (pk,) in _chunk_ids(content_id) for (data,) in _chunk(pk))


@prepared_values
def _chunk_ids(content_id: int | None) -> QuerySet[Chunk, Any]:
    return Chunk.objects.filter(content=content_id).order_by("pk").values_list("pk")


@prepared_values
def _chunk(chunk_id: int) -> QuerySet[Chunk, Any]:
    return Chunk.objects.filter(pk=chunk_id).values_list("data")


def save(user: User, path: str, data: bytes, *, replace: bool = False) -> File:
    """Makes missing folders. A taken name gets a number, unless `replace`: then the old bytes can be restored."""
    path = paths.named(path)
    quota.check_file_size(paths.name(path), len(data))
    with changing(user):
        quota.check_room(user, len(data))
        path = with_folders(user, path)
        if replace and (file := at(user, path)):
            _set_aside(find_file(user, path))
        else:
            file = File(owner=user).place_at(free_path(user, path))
        quota.check_count(user, file._state.adding)
        file.content = Content.objects.create(owner=user, size=len(data))
        for start in range(0, len(data), CHUNK_BYTES):
            Chunk.objects.create(content=file.content, data=data[start : start + CHUNK_BYTES])
        file.size, file.changed_at = len(data), timezone.now()
        file.save()
    return file


def make_folder(user: User, path: str) -> str:
    """With the folders above it. Gives the path as it is spelled in the workspace."""
    made = ""
    with changing(user):
        for name in paths.named(path).split("/"):
            if not (folder := at(user, paths.join(made, name))):
                quota.check_count(user, 1)
                folder = File(owner=user).place_at(paths.join(made, name))
                folder.save()
            if not folder.is_folder:
                raise WorkspaceError(_("%(path)s is a file, not a folder.") % {"path": folder.path})
            made = folder.path
    return made


def with_folders(user: User, path: str) -> str:
    """Makes the folders above a clean path, and gives it as they are spelled."""
    return (
        paths.join(make_folder(user, folder), paths.name(path)) if (folder := paths.parent(path)) else paths.named(path)
    )


def free_path(user: User, path: str) -> str:
    stem, ending = paths.split_ending(path)
    taken = set(access.own_files(user).filter(key__startswith=paths.key(stem)).values_list("key", flat=True))
    numbered = (f"{stem} ({number}){ending}" for number in itertools.count(2))
    return paths.clean(next(each for each in itertools.chain([path], numbered) if paths.key(each) not in taken))


def _set_aside(copy: File) -> None:
    copy.pk = copy.deleted_with = uuid.uuid4()
    copy.deleted_at, copy.was_replaced = timezone.now(), True
    copy.save(force_insert=True)
