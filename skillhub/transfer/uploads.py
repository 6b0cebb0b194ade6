"""What a browser sends, as a source: a list of paths and sizes, and all the contents end to end."""

import os
from functools import partial
from typing import IO

import orjson
from django.utils.translation import gettext

from skillhub.skillformat import Entry, Failure, SourceRefused
from skillhub.transfer.findings import Findings, Source

Listing = list[tuple[str, int]]
PASTED = ""  # In place of a path, so that it lends the skill no name.
MAX_LISTING_BYTES = 32 * 2**20


def read_listing(file: IO[bytes], contents_size: int) -> Listing:
    """Raises ValueError."""
    entries, listing = orjson.loads(file.read(MAX_LISTING_BYTES)), []
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case [str(path), int(size)] if path and size >= 0:
                listing.append((path, size))
            case _:
                raise ValueError("not a path and a size")
    if not listing or sum(size for _, size in listing) != contents_size:
        raise ValueError("the sizes do not add up")
    return listing


def label_of(listing: Listing) -> str:
    first, *others = sorted({path.partition("/")[0] for path, _ in listing})
    return (
        gettext("%(first)s and %(count)s more") % {"first": first, "count": f"{len(others):,}"}
        if others
        else first or gettext("Pasted text")
    )


def source_in(contents: IO[bytes], listing: Listing) -> Source:
    contents.flush()
    entries, offset = [], 0
    for path, size in listing:
        entries.append(Entry(path, size, partial(os.pread, contents.fileno(), size, offset), is_chosen="/" not in path))
        offset += size
    entries.sort(key=lambda entry: entry.path.split("/"))
    if len(entries) > 1 or "/" in (path := entries[0].path):
        return Source(entries, "", "", "upload: ")
    is_anonymous = path.lower() in (PASTED, "skill.md")
    return Source(entries, path, label_of(listing), None if is_anonymous else f"upload: {path}")


def problem_with_pasted(data: bytes) -> str:
    """Empty if any of it can be imported."""
    first = ""
    try:
        for finding in Findings(Source([Entry(PASTED, len(data), lambda: data)], PASTED, "", None)):
            if not isinstance(finding.what, Failure):
                return ""
            first = first or str(finding.what.problem)
    except SourceRefused as refusal:
        return str(refusal)
    return first
