"""A file's lines, without the differences between editors, and a way to change some and keep the rest."""

import io
from collections.abc import Iterable, Mapping, Sequence

from skillhub.core.text import with_unix_lines
from skillhub.core.words import gettext as _

from .problems import SkillFileError

MAX_SKILL_BYTES = 1024 * 1024
BOM = "\ufeff"


def check_skill_size(size: int) -> None:
    if size > MAX_SKILL_BYTES:
        raise SkillFileError(_("The file is larger than 1 MiB. Shorten it, or split it into several skills."))


def decode(source: str | bytes) -> str:
    """The text of a skill file, byte-order mark included, if it is text and of a sensible size."""
    data = source[: MAX_SKILL_BYTES + 1].encode(errors="surrogatepass") if isinstance(source, str) else source
    check_skill_size(len(data))
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SkillFileError(_("This is not UTF-8 text. Save the file as plain text in UTF-8."), line) from None
    if "\0" in text:
        line = data.count(b"\n", 0, data.index(0)) + 1
        raise SkillFileError(_("There is a NUL character here. Save the file as plain text in UTF-8."), line)
    return text


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


class Source:
    """Rows count from 0; the line numbers shown to people count from 1."""

    def __init__(self, text: str) -> None:
        self.text = text
        content = text.lstrip(BOM)
        self.bom = text[: len(text) - len(content)]
        # str.splitlines() would also break at form feeds and U+2028, which editors do not count as lines.
        self._raw = io.StringIO(content, newline="").readlines()
        lines = [line.rstrip("\r\n") for line in self._raw]
        self.newline = (self._raw[0][len(lines[0]) :] if lines else "") or "\n"
        self.first_row = next((row for row, line in enumerate(lines) if line.strip()), len(lines))
        # A file pasted from a document is often indented as a whole.
        margin = indent_of(lines[self.first_row]) if self.first_row < len(lines) else ""
        self._margin = margin if margin and all(line.startswith(margin) for line in lines if line.strip()) else ""
        self.lines = [line.removeprefix(self._margin) for line in lines] if self._margin else lines

    def filled(self, rows: Sequence[int]) -> Sequence[int]:
        """The rows, less the blank ones at either end."""
        start, stop = 0, len(rows)
        while start < stop and not self.lines[rows[start]].strip():
            start += 1
        while start < stop and not self.lines[rows[stop - 1]].strip():
            stop -= 1
        return rows[start:stop]

    def splice(self, rows: Sequence[int], lines: Sequence[str], *, at: int) -> "Source":
        """Put lines in place of rows, or before row `at` if there are none. What is the same at either end stays."""
        old = [self.lines[row] for row in rows]
        head = _common_length(old, lines)
        tail = _common_length(old[head:][::-1], lines[head:][::-1])
        dropped = rows[head : len(rows) - tail]
        if rows:
            at = rows[head] if head < len(rows) else rows[-1] + 1
        return self.patch(dropped, {at: lines[head : len(lines) - tail]})

    def patch(self, drop: Iterable[int], insert: Mapping[int, Sequence[str]]) -> "Source":
        """Drop some rows, and insert lines before others."""
        pieces = [*self._raw, ""]
        if self._raw and not self._raw[-1].endswith(("\n", "\r")) and insert.get(len(self._raw)):
            pieces[-2] += self.newline
        for row in drop:
            pieces[row] = ""
        for row, lines in insert.items():
            pieces[row] = "".join((line and self._margin + line) + self.newline for line in lines) + pieces[row]
        return Source(self.bom + "".join(pieces))


def _common_length(left: Sequence[str], right: Sequence[str]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(left), len(right)))


def lines_of(text: str) -> list[str]:
    """As a reader counts them: the last line end starts no further line."""
    text = with_unix_lines(text.removeprefix(BOM))
    return text.removesuffix("\n").split("\n") if text else []
