"""A package as a zip, the same bytes each time and on any machine."""

import json
import stat
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, Literal

from skillhub.feeds.models import Package
from skillhub.skillformat.paths import MAIN_FILE

Layout = Literal["skill", "plugin"]


def content(package: Package, bundled: Mapping[str, bytes], path: str) -> bytes:
    return package.rewritten[path].encode() if path in package.rewritten else bundled[path]


def write_archive(file: IO[bytes], package: Package, bundled: Mapping[str, bytes], layout: Layout) -> None:
    """Nothing is compressed, because builds of zlib differ in what they write."""
    with zipfile.ZipFile(file, "w") as archive:
        for path, data in _entries(package, bundled, layout):
            entry = zipfile.ZipInfo(path)  # Dated 1980.
            entry.external_attr = (stat.S_IFREG | (0o755 if data.startswith(b"#!") else 0o644)) << 16
            archive.writestr(entry, data)


def _entries(package: Package, bundled: Mapping[str, bytes], layout: Layout) -> Iterator[tuple[str, bytes]]:
    files = ((path, content(package, bundled, path)) for path in sorted(package.manifest))
    if layout == "skill":
        yield from files
        return
    # With no version here, Claude Code takes a new digest for an update.
    plugin = {"name": package.plugin_name, "description": package.description}
    yield ".claude-plugin/plugin.json", json.dumps(plugin).encode()
    for path, data in files:
        restrictions = package.restrictions.encode() if path == MAIN_FILE else b""
        yield f"skills/{package.name}/{path}", data.replace(b"\n---\n", b"\n%b---\n" % restrictions, 1)
