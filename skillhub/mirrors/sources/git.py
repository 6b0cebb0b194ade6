"""The skills in one commit of a repository. There is no checkout, so no hook, filter, link or submodule can act."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from django.utils.translation import gettext as _
from dulwich.errors import GitProtocolError
from dulwich.object_store import ObjectStoreGraphWalker

from skillhub.core import guarded
from skillhub.files import child
from skillhub.mirrors.sources.base import Bookmark, NotThere, Reading, Sighting, Visit
from skillhub.mirrors.sources.places import Place
from skillhub.mirrors.sources.transport import GuardedGit
from skillhub.skillformat import (
    MAX_ENTRIES,
    MAX_SOURCE_BYTES,
    Discovery,
    Entry,
    FoundTool,
    SourceRefused,
    archive_entries,
    discover,
)
from skillhub.skillformat.discovery.folders import is_clutter
from skillhub.skillformat.discovery.loose import has_another_job
from skillhub.skillformat.problems import quoted
from skillhub.transfer import github

UNPACK_SECONDS = 120
UNPACK_MEMORY = 1024**3
_COMMIT = re.compile(r"[0-9a-f]{40}")


class Head(NamedTuple):
    sha: str
    ref: str
    folder: str


def read(visit: Visit, spool: IO[bytes]) -> Reading:
    """`spool` holds the commit's files, and must stay open while the sightings are read."""
    pack = visit.scratch / "fetched.pack"
    head, greeting = visit.patience.held_during(lambda: _fetch(visit.place, visit.bookmark, pack))
    bookmark = {**greeting, "head": head.sha}
    if head.sha == visit.bookmark.get("head"):
        return Reading("git", bookmark)
    # The repository's name stands in for the folder of a skill at its root.
    name = visit.place.git_url.rpartition("/")[2].removesuffix(".git").strip(".") or "skill"
    job: child.Json = {"pack": str(pack), "zip": spool.name, "sha": head.sha, "folder": head.folder, "root": name}
    job["most"] = MAX_ENTRIES
    try:
        limits: dict[str, Any] = {"seconds": UNPACK_SECONDS, "memory": UNPACK_MEMORY}
        commit = child.run(f"{__package__}.unpack", job, heartbeat=visit.patience.renew, **limits)["commit"]
    except child.Refused as refusal:
        raise SourceRefused(
            _("The repository could not be read. %(refusal)s") % {"refusal": _in_words(str(refusal), head.folder)}
        ) from None
    entries = visit.patience.held_during(lambda: _without_lone_paperwork(archive_entries(spool)))
    found = visit.patience.held_during(lambda: discover(entries, name))
    revision = f"commit {commit}" + ("" if head.ref in ("HEAD", commit) else f" of {head.ref}")
    paths = {entry.path.removeprefix(f"{name}/") for entry in entries}
    return Reading("git", bookmark, revision, _sightings(found, name), found.total, paths)


def _in_words(refusal: str, folder: str) -> str:
    most, gib = MAX_ENTRIES, MAX_SOURCE_BYTES >> 30
    narrow = _("Name the folder that has the skills.")
    sentences = {
        "commit": [_("That commit has more than %(limit)s files and folders.") % {"limit": f"{2 * most:,}"}],
        "tag": [_("That tag does not name a commit.")],
        "folder": [_("It has no folder %(folder)s.") % {"folder": quoted(folder)}],
        "entries": [_("It has more than %(limit)s files and folders.") % {"limit": f"{most:,}"}, narrow],
        "size": [_("Its files come to more than %(limit)s GiB.") % {"limit": gib}, narrow],
    }
    return " ".join(sentences.get(refusal, [refusal]))


def _without_lone_paperwork(entries: list[Entry]) -> list[Entry]:
    """Discovery takes a source's only file for a skill, but a new repository's only file is its README."""
    kept = [entry for entry in entries if not is_clutter(entry.path)]
    return [] if len(kept) == 1 and has_another_job(kept[0].path) else kept


def _sightings(found: Discovery, root: str) -> Iterator[Sighting]:
    for each in found:
        if not isinstance(each, FoundTool):  # A source's skills get only built-in tools.
            path = each.path.removeprefix(f"{root}/")
            yield Sighting(path, replace(each, path=path))


def _fetch(place: Place, bookmark: Bookmark, pack: Path) -> tuple[Head, Bookmark]:
    """Writes `pack`, unless the head is the bookmark's."""
    greeting: Bookmark = {key: bookmark[key] for key in ("url", "says") if key in bookmark}
    if greeting:
        with suppress(NotThere):  # It has moved, or is served by another program now.
            return _converse(GuardedGit(place, greeting), place, bookmark.get("head"), pack)
    return _converse(GuardedGit(place, {}), place, bookmark.get("head"), pack)


def _converse(client: GuardedGit, place: Place, known: str | None, pack: Path) -> tuple[Head, Bookmark]:
    heads: list[Head] = []

    def wants(refs: Mapping[Any, Any], depth: int | None = None) -> list[Any]:
        heads.append(_head({name.decode(errors="replace"): sha.decode() for name, sha in refs.items()}, place))
        return [] if heads[0].sha == known else [heads[0].sha.encode()]

    names = filter(None, [place.ref, *place.steps[:1]])
    prefixes = [b"HEAD", *(f"refs/{kind}/{name}".encode() for name in names for kind in ("heads", "tags"))]
    no_history = ObjectStoreGraphWalker([], lambda _: [])
    try:
        with pack.open("wb") as file:
            client.fetch_pack("", wants, no_history, file.write, depth=1, ref_prefix=prefixes)
    except SourceRefused:
        raise
    except (GitProtocolError, ValueError, AssertionError, LookupError):  # Their texts can quote the address.
        origin = guarded.origin(place.git_url)
        raise NotThere(
            _("%(origin)s broke off, or would not send that commit without its history.") % {"origin": origin}
        ) from None
    return heads[0], client.greeting


def _head(refs: Mapping[str, str], place: Place) -> Head:
    def sha_of(name: str) -> str:
        spellings = (name, f"refs/heads/{name}", f"refs/tags/{name}")
        return next((refs[each] for each in spellings if each in refs), name if _COMMIT.fullmatch(name) else "")

    readings = list(github.Place("", place.steps, is_file=False).readings())
    ref, folder = next((each for each in readings if sha_of(each[0])), readings[0])
    ref = place.ref or ref
    if not (sha := sha_of(ref)):
        if ref == "HEAD":
            raise SourceRefused(_("The repository is empty, or has no default branch. Push to it, or name a branch."))
        raise SourceRefused(_("The repository has no branch or tag %(ref)s.") % {"ref": quoted(ref)})
    if not _COMMIT.fullmatch(sha):
        raise SourceRefused(_("The repository does not name its commits by SHA-1, which is all that Skillhub reads."))
    return Head(sha, ref, place.folder or folder)
