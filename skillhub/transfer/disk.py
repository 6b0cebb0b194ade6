"""Files and folders on this machine, as sources. A link is followed only if it is itself what the user named."""

import os
import stat
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from django.utils.translation import gettext as _

from skillhub.skillformat import MAX_ENTRIES, MAX_SOURCE_BYTES, Entry, Failure, Problem, SourceRefused
from skillhub.transfer.findings import Finding, Findings, Source


def findings_at(given: str) -> Iterator[Finding]:
    try:
        path, unreadable = Path(given), list[OSError]()
        if path.is_dir():
            place = path.resolve()
            name = place.name or "root"
            entries = list(islice(_entries(place, name, unreadable), MAX_ENTRIES + 1))
            findings = Findings(Source(entries, name, str(path).removesuffix("/"), str(place), name))
        else:
            findings = Findings(_file(path))
    except OSError as error:
        yield _unreadable(given, error)
    except SourceRefused as refusal:
        yield Finding(given, Failure(given, refusal.problem))
    else:
        yield from findings
        yield from (_unreadable(error.filename, error) for error in unreadable)


def _file(path: Path) -> Source:
    place, status = path.resolve(), path.stat()
    # Its folder may be what names the skill, but the rest of that folder was not asked for.
    name = f"{path.absolute().parent.resolve().name}/{path.name}".lstrip("/")
    if stat.S_ISREG(status.st_mode):
        return Source([Entry(name, status.st_size, path.read_bytes)], name, str(path), str(place))
    with path.open("rb") as pipe:
        data = pipe.read(MAX_SOURCE_BYTES + 1)
    return Source([Entry("", len(data), lambda: data)], "", str(path), None)


def _entries(root: Path, name: str, unreadable: list[OSError]) -> Iterator[Entry]:
    for place, folders, files in os.walk(root, onerror=unreadable.append):
        here = Path(place)
        prefix = (name / here.relative_to(root)).as_posix()
        folders[:] = sorted(set(folders) - {".git", "node_modules"})
        for link in (folder for folder in folders if (here / folder).is_symlink()):
            # Reported as a skill that was left out, unless the walk will come to it anyway.
            hides_skill = os.path.lexists(here / link / "SKILL.md") and root not in (here / link).resolve().parents
            yield Entry(f"{prefix}/{link}{'/SKILL.md' * hides_skill}", 0, bytes, is_link=True)
        for file in sorted(files):
            try:
                status = (here / file).lstat()
            except OSError as error:
                unreadable.append(error)
            else:
                is_plain = stat.S_ISREG(status.st_mode)
                yield Entry(f"{prefix}/{file}", status.st_size, partial(_read, here / file), is_link=not is_plain)


def _read(path: Path) -> bytes:
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb") as file:
        return file.read()


def _unreadable(path: str, error: OSError) -> Finding:
    return Finding(
        path, Failure(path, Problem(None, _("This cannot be read: %(strerror)s.") % {"strerror": error.strerror}))
    )
