"""A well-known skills index, of version 0.2.0 or 0.1.0."""

import hashlib
import io
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

from django.utils.translation import gettext as _

from skillhub.core import guarded
from skillhub.core.text import load_json
from skillhub.mirrors.sources.base import Busy, NotAllowed, NotThere, Reading, Sighting, Visit, basic, send
from skillhub.mirrors.sources.places import Place
from skillhub.skillformat import (
    MAX_BUNDLE_BYTES,
    MAX_SKILL_BYTES,
    Entry,
    Failure,
    SkillFileError,
    SourceRefused,
    archive_entries,
    check_paths,
)
from skillhub.skillformat.discovery.folders import Folder, is_clutter, is_main, load_folder
from skillhub.skillformat.discovery.limits import check_skills
from skillhub.skillformat.problems import quoted

SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
MAX_INDEX_BYTES = 32 * 2**20
DOWNLOAD_SECONDS = 60  # For one skill.
AT_ONCE = 4
_NAME = re.compile(r"[^\W_][\w-]{0,63}")
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


def read(visit: Visit) -> Reading:
    reply, document = visit.patience.held_during(lambda: _find(visit))
    if document is None:
        return Reading("index", visit.bookmark)
    if document.get("$schema", SCHEMA) != SCHEMA:
        raise SourceRefused(_("The index is of a version that Skillhub does not know. It reads 0.2.0 and 0.1.0."))
    check_skills(len(document["skills"]))
    has_digests = "$schema" in document
    # Without digests, an index that has not changed says nothing about its skills.
    bookmark = {"etag": reply.headers.get("etag", "")[:200] if has_digests else ""}
    bookmark["url"] = reply.url if guarded.origin(reply.url) == guarded.origin(visit.place.url) else ""
    index = _Index(visit, reply.url, document["skills"], has_digests, bookmark)
    return Reading("index", bookmark, f"index {index.fingerprint}", index, len(index.listed), set(index.listed))


def _find(visit: Visit) -> tuple[guarded.Response, dict[str, Any] | None]:
    """The host's root is not tried in place of a path: a revoked address would then follow some other library."""
    parts = urlsplit(visit.place.url)
    base = parts.path.rstrip("/")
    paths = [f"{base}/.well-known/{name}/index.json" for name in ("agent-skills", "skills")]
    if base.endswith(".json") or "/.well-known/" in base:
        paths = [base if base.endswith(".json") else f"{base}/index.json"]
    urls = [parts._replace(path=path).geturl() for path in paths]
    known, etag = visit.bookmark.get("url"), visit.bookmark.get("etag")
    missing = NotThere(
        _("%(origin)s sent something other than an index.") % {"origin": guarded.origin(visit.place.url)}
    )
    for url in dict.fromkeys([known, *urls] if known else urls):
        try:
            reply = _get(visit.place, url, MAX_INDEX_BYTES, headers={"if-none-match": etag} if etag else {})
        except NotThere as refusal:
            missing = missing if isinstance(missing, NotAllowed) else refusal
            continue
        if etag and reply.status == HTTPStatus.NOT_MODIFIED:
            return reply, None
        if not reply.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):  # Many sites answer any path with a page.
            continue
        try:
            document = load_json(reply.body)
        except ValueError as error:
            raise SourceRefused(_("The index is not valid JSON: %(error)s.") % {"error": error}) from None
        if isinstance(document.get("skills"), list):
            return reply, document
    raise missing


def _get(place: Place, url: str, max_bytes: int, **more: Any) -> guarded.Response:
    authorization = place.token and (basic(place.token) if ":" in place.token else f"Bearer {place.token}")
    return send(url, home=place.url, authorization=authorization, max_bytes=max_bytes, **more)


class _Index:
    def __init__(self, visit: Visit, url: str, entries: list[Any], has_digests: bool, bookmark: dict[str, str]) -> None:
        self._visit, self._url, self._has_digests, self._bookmark = visit, url, has_digests, bookmark
        self.listed: dict[str, dict[str, Any] | None] = {}
        for number, entry in enumerate(entries, 1):
            name = entry.get("name") if isinstance(entry, dict) else None
            is_sound = isinstance(name, str) and _NAME.fullmatch(name) and name not in self.listed
            self.listed[str(name) if is_sound else f"entry {number}"] = entry if is_sound else None
        # Not of the whole text, whose addresses may be signed anew for each request.
        contents = ascii([(name, entry and entry.get("digest")) for name, entry in self.listed.items()])
        self.fingerprint = hashlib.sha256(contents.encode()).hexdigest()[:12]

    def __iter__(self) -> Iterator[Sighting]:
        stale = []
        for name, entry in self.listed.items():
            if entry and self._has_digests and self._visit.stamps.get(name, False) == entry.get("digest"):
                yield Sighting(name, None)
            else:
                stale.append(name)
        for start in range(0, len(stale), AT_ONCE):
            yield from self._visit.patience.held_during(partial(self._look_at_all, stale[start : start + AT_ONCE]))

    def _look_at_all(self, names: list[str]) -> list[Sighting]:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return list(pool.map(self._look_at, names))

    def _look_at(self, name: str) -> Sighting:
        try:
            if not (entry := self.listed[name]):
                raise SkillFileError(_("This entry of the index has no valid name, or repeats that of another."))
            files = self._artifact(entry) if self._has_digests else self._loose_files(name, entry)
            files = [replace(file, path=f"{name}/{file.path}") for file in files if not is_clutter(file.path)]
            if not (main := next((file for file in files if is_main(file.path) and file.path.count("/") == 1), None)):
                raise SkillFileError(_("It has no SKILL.md at its root."))
            [found] = load_folder(Folder(main, [file for file in files if file is not main]), name)
        except Busy:
            raise
        except SkillFileError as error:
            if isinstance(error, SourceRefused):  # A download may work next time, though the index is the same.
                self._bookmark["etag"] = ""
            return Sighting(name, Failure(name, error.problem))
        return Sighting(name, found, entry["digest"] if self._has_digests else "")

    def _artifact(self, entry: dict[str, Any]) -> list[Entry]:
        kind, url, digest = (entry.get(key) for key in ("type", "url", "digest"))
        if kind not in ("skill-md", "archive"):
            raise SkillFileError(
                _('Its type is %(kind)s, and Skillhub reads "skill-md" and "archive".') % {"kind": quoted(str(kind))}
            )
        if not (isinstance(url, str) and isinstance(digest, str) and _DIGEST.fullmatch(digest)):
            raise SkillFileError(
                _('The index must give it a url, and a digest of "sha256:" and 64 lowercase hex digits.')
            )
        data = self._download(url, MAX_SKILL_BYTES + (MAX_BUNDLE_BYTES if kind == "archive" else 0), DOWNLOAD_SECONDS)
        if f"sha256:{hashlib.sha256(data).hexdigest()}" != digest:
            raise SourceRefused(_("The download does not match the digest in the index, so it was not used."))
        return archive_entries(io.BytesIO(data)) if kind == "archive" else [_file("SKILL.md", data)]

    def _loose_files(self, name: str, entry: dict[str, Any]) -> list[Entry]:
        paths = entry.get("files")
        if not (isinstance(paths, list) and all(isinstance(path, str) for path in paths)):
            raise SkillFileError(_("The index gives it no list of files."))
        check_paths({path: 0 for path in paths if path.lower() != "skill.md"})
        files, room, end = [], MAX_SKILL_BYTES + MAX_BUNDLE_BYTES, time.monotonic() + DOWNLOAD_SECONDS
        for path in dict.fromkeys(paths):
            files.append(_file(path, self._download(quote(f"{name}/{path}"), room, max(0, end - time.monotonic()))))
            room -= files[-1].size
        return files

    def _download(self, reference: str, max_bytes: int, seconds: float) -> bytes:
        try:
            url = urljoin(self._url, reference)
        except ValueError:
            raise SkillFileError(_("Its url in the index is not a valid address.")) from None
        return _get(self._visit.place, url, max_bytes, seconds=round(seconds, 1)).body


def _file(path: str, data: bytes) -> Entry:
    return Entry(path, len(data), lambda: data)
