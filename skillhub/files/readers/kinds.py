"""Which reader a file needs. Its bytes decide, because names and claimed types are often wrong."""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from io import BytesIO
from zipfile import ZipFile

from skillhub.core.words import gettext as _
from skillhub.files.child import Refused
from skillhub.files.readers.base import Reading

Reader = Callable[[bytes, Reading], Iterable[str]]
MAX_INFLATED_BYTES = 256 * 2**20
MAX_PARTS = 10_000
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0{4}|\0...ftypavi[fs]", re.DOTALL
)
_HEIC = re.compile(rb"\0...ftyp(hei[cxms]|hev[cx]|m[is]f1)", re.DOTALL)
_PDF = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-")
_OFFICE_FOLDERS = {"word/": "word", "xl/": "sheets", "ppt/": "slides"}


def reader_for(data: bytes) -> Reader:
    """Only that reader is imported: each library takes a good part of a second."""
    reader: Reader = import_module(f"skillhub.files.readers.{_kind(data)}").read
    return reader


def is_picture(data: bytes) -> bool:
    return bool(_IMAGE.match(data))


def _kind(data: bytes) -> str:
    if _PDF.match(data):
        return "pdf"
    if is_picture(data):
        return "images"
    if data.startswith(b"PK\3\4"):
        return _office_kind(ZipFile(BytesIO(data)))
    if _HEIC.match(data):
        raise Refused(_("HEIC pictures cannot be read. Export it as JPEG or PNG."))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        # Office keeps a document that has a password in its old container.
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Refused(_("It is protected by a password. Save a copy without one."))
        raise Refused(_("Old Office files (.doc, .xls, .ppt) cannot be read. Save it as .docx, .xlsx, .pptx or PDF."))
    return "plain"


def _office_kind(archive: ZipFile) -> str:
    parts, names = archive.infolist(), archive.namelist()
    kinds = [kind for folder, kind in _OFFICE_FOLDERS.items() if any(name.startswith(folder) for name in names)]
    if "xl/workbook.bin" in names or "mimetype" in names or any(name.endswith(".iwa") for name in names):
        raise Refused(_("This kind of document cannot be read. Save it as .docx, .xlsx, .pptx or PDF."))
    if not kinds or "[Content_Types].xml" not in names:
        raise Refused(_("A zip archive cannot be read. Unpack it, and use the files in it."))
    # A header cannot understate this: zipfile stops inflating a part at the size that it claims.
    if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_INFLATED_BYTES:
        raise Refused(
            _("It unpacks to more than %(limit)s MB or %(other_limit)s parts. Split it up.")
            % {"limit": MAX_INFLATED_BYTES >> 20, "other_limit": f"{MAX_PARTS:,}"}
        )
    return kinds[0]
