"""Turns a fetched pack into a zip of one folder, in a child process: a few bytes of pack can claim gigabytes."""

import stat
import zipfile
from pathlib import Path
from typing import Any

from dulwich.errors import NotTreeError
from dulwich.object_format import SHA1
from dulwich.object_store import iter_tree_contents, tree_lookup_path
from dulwich.objects import Commit, Tag
from dulwich.pack import Pack, PackData

from skillhub.files.child import Json, Refused, serve
from skillhub.skillformat import MAX_SOURCE_BYTES


def unpack(job: Json, _: bytes) -> Json:
    """It refuses with a word, for which `git.py` has a sentence in the reader's language."""
    path = Path(job["pack"])
    with PackData(path, SHA1) as data:
        if len(data) > 2 * job["most"]:  # Those outside the folder count too.
            raise Refused("commit")
        data.check()
        data.create_index(str(path.with_suffix(".idx")))
    with Pack(str(path.with_suffix("")), object_format=SHA1) as pack, zipfile.ZipFile(job["zip"], "w") as archive:
        commit = pack[job["sha"].encode()]
        while isinstance(commit, Tag):
            commit = pack[commit.object[1]]
        if not isinstance(commit, Commit):
            raise Refused("tag")
        _write(pack, commit, job, archive)
    return {"commit": commit.id.decode()}


def _write(objects: Any, commit: Commit, job: Json, archive: zipfile.ZipFile) -> None:
    folder, root, most = job["folder"], job["root"], job["most"]
    try:
        mode, sha = tree_lookup_path(objects.__getitem__, commit.tree, folder.encode())
    except (KeyError, NotTreeError):
        raise Refused("folder") from None
    entries: Any = iter_tree_contents(objects, sha, include_trees=True) if stat.S_ISDIR(mode) else [(b"", mode, sha)]
    size = 0
    # Folders count too: ten trees that each hold the next ten times over are ten billion of them.
    for count, (name, mode, sha) in enumerate(entries):
        if count > most:
            raise Refused("entries")
        if stat.S_ISDIR(mode):
            continue
        info = zipfile.ZipInfo("/".join(filter(None, [root, folder, name.decode(errors="replace")])))
        is_plain = stat.S_ISREG(mode)
        info.external_attr = (stat.S_IFREG if is_plain else stat.S_IFLNK) << 16
        content = objects.get_raw(sha)[1] if is_plain else b""
        if (size := size + len(content) + len(info.filename)) > MAX_SOURCE_BYTES:
            raise Refused("size")
        archive.writestr(info, content)


if __name__ == "__main__":
    serve(unpack)
