"""The files in a zip or tar.gz, listed without being unpacked."""

import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any, cast

from skillhub.core.words import gettext as _

from ..problems import SkillFileError, quoted
from .gzipped import MAGIC, Gzipped
from .items import Entry
from .limits import MAX_ENTRIES, SourceRefused, Tally, check_entries, check_path

_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_ZIP_RECORD = b"PK\x01\x02"
_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800
_LARGEST_ZIP_INDEX = MAX_ENTRIES * 400
_LARGEST_TAR_HEADER = 256 * 1024
_MOST_TAR_ATTRIBUTES = 100
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, struct.error),
    *(EOFError, OSError, ValueError, OverflowError, IndexError, RuntimeError),
)


def is_archive(head: bytes) -> bool:
    """`head` is a file's first bytes, four or more."""
    return head.startswith((*_ZIP_MAGIC, MAGIC))


def archive_entries(file: IO[bytes]) -> list[Entry]:
    """Raises SourceRefused. `file` must be seekable, and stay open for as long as the entries are read."""
    file.seek(0)
    head = file.read(4)
    if not is_archive(head):
        raise SourceRefused(_("This is not a zip or tar.gz archive. Pack the skills as one of those."))
    entries, tally = [], Tally()
    try:
        for entry in _tar_entries(file) if head.startswith(MAGIC) else _zip_entries(file):
            tally.add(entry.size)
            path = entry.path.replace("\\", "/")
            check_path(path)
            parts = [part for part in path.split("/") if part not in {"", "."}]
            if parts and not path.endswith("/"):
                # macOS parts accents from their letters in file names, but not in the text that links to them.
                entries.append(replace(entry, path=unicodedata.normalize("NFC", "/".join(parts))))
    except SourceRefused:
        raise
    except _DAMAGE:
        raise SourceRefused(_("The archive is damaged or incomplete. Download it or pack it again.")) from None
    return entries


class _Rationed:
    """A file that gives only so many bytes, since both libraries read as much as a header tells them to."""

    def __init__(self, file: IO[bytes] | Gzipped, ration: int) -> None:
        self._file = file
        self.ration: int | None = ration

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, size: int = -1) -> bytes:
        if self.ration is None:
            return self._file.read(size)
        data = self._file.read(size if 0 <= size <= self.ration else self.ration + 1)
        self.ration -= len(data)
        check_entries(data.count(_ZIP_RECORD))  # Before zipfile makes an object of each.
        if self.ration < 0:
            raise SourceRefused(_("The archive's list of files is too large. Pack only the folders with skills."))
        return data


def _zip_entries(file: IO[bytes]) -> Iterator[Entry]:
    rationed = _Rationed(file, _LARGEST_ZIP_INDEX)
    archive = zipfile.ZipFile(cast(IO[bytes], rationed))
    rationed.ration = None
    for info in archive.infolist():
        if info.flag_bits & _ZIP_ENCRYPTED:
            raise SourceRefused(_("The archive is encrypted. Pack it again without a password."))
        # zipfile cannot bound what bzip2 or LZMA unpack to.
        if info.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise SourceRefused(_("The archive uses an unusual kind of compression. Pack it again as an ordinary zip."))
        path = info.orig_filename
        if not info.flag_bits & _ZIP_UTF8:  # Finder writes UTF-8 without saying so.
            path = path.encode("cp437").decode(errors="replace")
        yield Entry(path, info.file_size, partial(_unzip, archive, info), stat.S_ISLNK(info.external_attr >> 16))


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)  # With no size, it would unpack everything before it checked.
    except _DAMAGE:
        raise SkillFileError(
            _("%(filename)s is damaged. Download the archive or pack it again.") % {"filename": quoted(info.filename)}
        ) from None


def _tar_entries(file: IO[bytes]) -> Iterator[Entry]:
    stream = Gzipped(file)
    rationed = _Rationed(stream, _LARGEST_TAR_HEADER)
    with tarfile.TarFile(fileobj=cast(IO[bytes], rationed), encoding="utf-8", errors="replace") as archive:
        while info := archive.next():
            if info.size < 0 or len(info.pax_headers) > _MOST_TAR_ATTRIBUTES:
                raise tarfile.HeaderError
            rationed.ration = _LARGEST_TAR_HEADER
            cast(Any, archive).members.clear()  # It would keep every header.
            is_plain = info.isreg() and not info.issparse()
            read = partial(stream.read_at, info.offset_data, info.size if is_plain else 0)
            yield Entry(f"{info.name or '.'}/" if info.isdir() else info.name, info.size, read, not is_plain)
        # tarfile takes a damaged header for the end of the archive.
        if any(stream.read_at(archive.offset, tarfile.BLOCKSIZE)):
            raise tarfile.HeaderError
    stream.check_to_the_end()
