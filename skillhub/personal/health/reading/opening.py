"""Tells from its content what kind of file it is."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO
from zoneinfo import ZoneInfo

from skillhub.personal.health.reading import apple, table
from skillhub.personal.health.reading.collector import Collector
from skillhub.personal.health.reading.errors import Unreadable

MAX_INFLATED = 8 * 2**30
MAX_XML_MEMBERS = 20


def read(file: IO[bytes], zone: ZoneInfo) -> Collector:
    collector = Collector()
    with _main_part(file) as part:
        head = part.read(apple.HEAD_BYTES)
        part.seek(0)
        if not head.strip():
            raise Unreadable("empty")
        if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            apple.read(part, collector)
        else:
            table.read(part, collector, zone)
    if not collector.samples:
        raise Unreadable("nothing")
    return collector


@contextmanager
def _main_part(file: IO[bytes]) -> Iterator[IO[bytes]]:
    is_zip = file.read(4) in (b"PK\3\4", b"PK\5\6")
    file.seek(0)
    if not is_zip:
        yield file
        return
    try:
        with zipfile.ZipFile(file) as archive:
            if (member := _main_member(archive)).file_size > MAX_INFLATED:  # zipfile reads no more than it says.
                raise Unreadable("too_large", gigabytes=MAX_INFLATED // 2**30)
            with archive.open(member) as part:
                yield part
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):  # A wrong offset too.
        raise Unreadable("zip") from None


def _main_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [each for each in archive.infolist() if not each.filename.rpartition("/")[2].startswith("._")]
    if any(each.flag_bits & 1 for each in members):
        raise Unreadable("password")
    # The export's name is in the phone's language, and often garbled.
    documents = [each for each in members if each.filename.lower().endswith(".xml")]
    for member in sorted(documents, key=lambda each: -each.file_size)[:MAX_XML_MEMBERS]:
        with archive.open(member) as part:
            if apple.ROOT.search(part.read(apple.HEAD_BYTES)):
                return member
    tables = [each for each in members if each.filename.lower().endswith(".csv")]
    known = [
        each for each in tables if each.filename.lower().endswith(("daily activity metrics.csv", "health/days.csv"))
    ]
    if len(known or tables) != 1:
        raise Unreadable("no_member")
    return (known or tables)[0]
