"""The backup file: gzip around lines of JSON. It has no entries and no paths, so nothing is ever unpacked to disk.

A heading comes first. Each table is an object that names its columns, then an array for each row. The last line is END.
An older Skillhub has to read the backup that a newer one makes before it upgrades, so FORMAT is not changed lightly.
"""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Annotated, Any, TypeVar

import orjson
from django.core.exceptions import ValidationError
from pydantic import AwareDatetime, BaseModel, Field
from pydantic import ValidationError as Malformed

FORMAT = 1
MAX_LINE = 256 * 2**20  # The largest row is a bundled file of 50 MiB.
BATCH_BYTES = 2**20
END = b'{"end":true}\n'
_START = b'{"skillhub_backup":'
# Parsed, a line of brackets would take fifty times its size. A long line must be a flat row.
_FLAT_ROW = re.compile(rb'\[(?:(?:"(?:[^"\\]++|\\.)*+"|[\w.+-]{1,40}+)[,\]]){1,500}+\n')
Row = list[Any]
Part = TypeVar("Part", bound=BaseModel)


class Heading(BaseModel):
    skillhub_backup: int = FORMAT
    version: Annotated[str, Field(pattern=r"^[\w.+!-]{1,50}$")]
    made_at: AwareDatetime
    migrations: list[tuple[str, str]]
    keys: list[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{43}=$")]] = Field(max_length=1000)


class Section(BaseModel):
    table: str
    columns: list[str]
    last_id: Annotated[int, Field(ge=0, lt=2**63)]  # The highest ever given out, even if its row is gone.


def damaged(cause: str) -> ValidationError:
    return ValidationError(f"The backup is damaged: {cause}. Nothing was restored.")


def too_new(version: str = "") -> ValidationError:
    made_by = f"a newer Skillhub ({version})" if version else "a newer Skillhub"
    return ValidationError(f"The backup was made by {made_by}. Upgrade this one, then restore it.")


def is_backup(file: IO[bytes]) -> bool:
    try:
        return gzip.GzipFile(fileobj=file).read(len(_START)) == _START
    except (OSError, EOFError, zlib.error):
        return False


class Writer:
    def __init__(self, stream: gzip.GzipFile) -> None:
        self._stream = stream

    def part(self, part: Heading | Section) -> None:
        self._stream.write(part.model_dump_json().encode() + b"\n")

    def rows(self, table: str, rows: Iterator[Row]) -> int:
        count, waiting = 0, bytearray()
        for row in rows:
            line = orjson.dumps(row, default=str, option=orjson.OPT_APPEND_NEWLINE)
            if len(line) > MAX_LINE:
                raise ValidationError(f"A row of {table} is over {MAX_LINE // 2**20} MiB, which no backup can hold.")
            count += 1
            waiting += line
            if len(waiting) > BATCH_BYTES:
                self._stream.write(waiting)
                waiting.clear()
        self._stream.write(waiting)
        return count


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    with gzip.GzipFile("", "wb", compresslevel=2, fileobj=file) as stream:
        yield Writer(stream)
        stream.write(END)


class Reader:
    """Reads once, from start to end. Only the end shows that the file is whole, so commit nothing before it."""

    def __init__(self, file: IO[bytes], room: float) -> None:
        self._stream, self._room = gzip.GzipFile(mode="rb", fileobj=file), room
        try:
            is_ours = self._stream.read(len(_START)) == _START
        except (gzip.BadGzipFile, EOFError, zlib.error):
            is_ours = False
        if not is_ours:
            raise ValidationError("This is not a file that `skillhub backup` made, or its start is damaged.")
        self._line = _START + self._read(BATCH_BYTES)
        if not self._line.startswith(b"%b%d," % (_START, FORMAT)):
            self.check_the_rest()
            raise too_new()
        self.heading = self._part(Heading)

    def sections(self) -> Iterator[Section]:
        while self._line != END:
            yield self._part(Section)
        if self._read(1):
            raise damaged("something follows its end")

    def batches(self) -> Iterator[list[Row]]:
        """The rows of the section that was read last."""
        while self._line.startswith(b"["):
            batch, size = [], 0
            while self._line.startswith(b"[") and size < BATCH_BYTES:
                size += len(self._line)
                batch.append(self._take())
            yield batch

    def check_the_rest(self) -> None:
        """Damage can look like anything until gzip's checksum is reached."""
        while self._read(BATCH_BYTES):
            pass

    def _part(self, kind: type[Part]) -> Part:
        try:
            return kind.model_validate(self._take())
        except Malformed:
            raise damaged("a heading in it cannot be read") from None

    def _take(self) -> Any:
        line = self._line
        if not line.endswith(b"\n"):
            raise damaged("a line in it is too long" if len(line) >= BATCH_BYTES else "it is cut short")
        if len(line) > 2 * BATCH_BYTES and not _FLAT_ROW.fullmatch(line):
            raise damaged("a line in it is not a row")
        self._line = self._read(MAX_LINE)
        try:
            return orjson.loads(line)
        except orjson.JSONDecodeError:
            raise damaged("a line in it cannot be read") from None

    def _read(self, limit: int) -> bytes:
        try:
            line = self._stream.readline(limit)
        except EOFError:
            raise damaged("it is cut short") from None
        except (gzip.BadGzipFile, zlib.error):
            raise damaged("its checksum or its compression is wrong") from None
        self._room -= len(line)
        if self._room < 0:
            raise ValidationError("The backup holds more than the data folder's disk has room for.")
        return line
