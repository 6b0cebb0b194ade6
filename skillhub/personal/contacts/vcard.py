"""The lines of a vCard. Values stay as they were written, since vobject escapes anew those that it does not know."""

import binascii
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from skillhub.core.text import storable, with_unix_lines

MAX_CARD_BYTES, MAX_LINES = 2 * 2**20, 1000
_HEAD = re.compile(rb'(?:([\w-]+)\.)?([\w-]+)((?:;(?:"[^"]*+"|[^";:])*+)*+):')
_PARAMETER = re.compile(r'(?:"[^"]*"|[^";])+')
_PART = re.compile(r"((?:[^\\;]|\\.?)*+);", re.DOTALL)
_QUOTED = re.compile(rb";\s*(?:ENCODING=)?QUOTED-PRINTABLE\s*(?:;|$)")
_BARE_ENCODINGS = ("QUOTED-PRINTABLE", "BASE64", "8BIT", "7BIT")
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    value: str  # Still escaped.
    parameters: tuple[str, ...] = ()
    group: str = ""

    @property
    def text(self) -> str:
        return _unescaped(self.value).strip()

    @property
    def parts(self) -> list[str]:
        return [_unescaped(part).strip() for part in _PART.findall(f"{self.value} ;")]

    def parameter(self, name: str) -> list[str]:
        given = (each.partition("=") for each in self.parameters)
        return [one for key, _, value in given if key.upper() == name for one in value.replace('"', "").split(",")]


def escaped(text: str) -> str:
    return re.sub(r"([\\,;])", r"\\\1", _CONTROLS.sub("", storable(with_unix_lines(text)))).replace("\n", r"\n")


def _unescaped(value: str) -> str:
    if "\\" not in value:
        return value
    return re.sub(r'\\([\\,;:"nN])', lambda found: "\n" if found[1] in "nN" else found[1], value)


def write(lines: Iterable[Line]) -> str:
    written = (
        f"{each.group}{'.' if each.group else ''}{';'.join((each.name, *each.parameters))}:{each.value}"
        for each in lines
    )
    return "\r\n".join(["BEGIN:VCARD", *map(_folded, written), "END:VCARD", ""])


def _folded(line: str) -> str:
    data, pieces, start = line.encode(), [], 0
    while len(data) - start > 74:
        end = start + 74
        while data[end] & 0xC0 == 0x80:  # Not inside a character.
            end -= 1
        pieces.append(data[start:end])
        start = end
    return b"\r\n ".join([*pieces, data[start:]]).decode() if pieces else line


def read_one(text: str) -> list[Line]:
    return next(read(text.encode()), [])


def read(data: bytes) -> Iterator[list[Line]]:
    """Each card, with one of version 2.1 brought to 3.0. A ValidationError names the line that is wrong."""
    card: list[tuple[int, bytes]] | None = None
    began = size = depth = 0
    for number, line in _unfolded(data):
        mark = line.strip().upper() if len(line) < 100 else b""
        if card is None:
            if mark == b"BEGIN:VCARD":
                card, began, size = [], number, 0
            elif _HEAD.match(line) and began:  # A title is passed over, but not what is left of a card.
                raise _fault(_("Line %(line)d is outside any card. BEGIN:VCARD is missing before it."), number)
            elif mark == b"END:VCARD":
                raise _fault(_("The card that ends on line %(line)d has no BEGIN:VCARD."), number)
        elif depth:  # Version 2.1 puts an assistant's card inside, which 3.0 cannot hold.
            depth += (mark == b"BEGIN:VCARD") - (mark == b"END:VCARD")
        elif mark == b"END:VCARD":
            yield _card(card)
            card = None
        elif mark == b"BEGIN:VCARD":
            if not card or card.pop()[1].strip().upper() != b"AGENT:":
                break
            depth = 1
        else:
            card.append((number, line))
            if (size := size + len(line)) > MAX_CARD_BYTES or len(card) > MAX_LINES:
                raise _fault(_("The card on line %(line)d is over 2 MB, or has over 1,000 properties."), began)
    if card is not None:
        raise _fault(_("The card that starts on line %(line)d has no END:VCARD. The file may be cut short."), began)


def _fault(problem: str, number: int) -> ValidationError:
    return ValidationError(problem % {"line": number})


def _unfolded(data: bytes) -> Iterator[tuple[int, bytes]]:
    """As bytes: a fold may fall inside a character, and each property of 2.1 names its own character set."""
    pieces: list[bytes] = []
    start, head = 0, b""
    for number, found in enumerate(re.finditer(rb"([^\r\n]*+)(?:\r*\n|\r+|\Z)", data), 1):
        line = found[1].removeprefix(b"\xef\xbb\xbf")
        is_cut = b"QUOTED-PRINTABLE" in head and _QUOTED.search(head) and pieces[-1].rstrip().endswith(b"=")
        if is_cut and line.strip().upper() != b"END:VCARD":
            pieces[-1:] = pieces[-1].rstrip()[:-1], line
        elif pieces and line[:1] in (b" ", b"\t") and head not in (b"BEGIN", b"END"):
            pieces.append(line[1:])
        elif b"BASE64" in head and b":" not in line:  # Not every program indents these.
            pieces.append(line)
        elif line.strip():
            if pieces:
                yield start, b"".join(pieces)
            pieces, start, head = [line.lstrip()], number, line.lstrip()[:500].partition(b":")[0].upper()
    if pieces:
        yield start, b"".join(pieces)


def _card(numbered: list[tuple[int, bytes]]) -> list[Line]:
    version = next((line[8:].strip() for _, line in numbered if line[:8].upper() == b"VERSION:"), b"3.0")
    if version not in (b"2.1", b"3.0", b"4.0"):
        raise _fault(_("The card on line %(line)d is not of vCard 2.1, 3.0 or 4.0."), numbered[0][0] - 1)
    lines = (_line(number, line, is_old=version == b"2.1") for number, line in numbered)
    return [Line("VERSION", "4.0" if version == b"4.0" else "3.0"), *(each for each in lines if each.name != "VERSION")]


def _line(number: int, raw: bytes, *, is_old: bool) -> Line:
    if not (head := _HEAD.match(raw)):
        raise _fault(_("Line %(line)d is not a vCard property, such as TEL:555 0100."), number)
    value, charset, parameters = raw[head.end() :], "utf-8", []
    try:
        for given in _PARAMETER.findall(head[3].decode()):
            key, has_name, setting = given.strip().partition("=")
            if not has_name:
                key, setting = "ENCODING" if key.upper() in _BARE_ENCODINGS else "TYPE", key
            if key.upper() == "CHARSET":
                charset = setting.strip('"')
            elif key.upper() != "ENCODING":
                parameters.append(f"{key}={setting}")
            elif setting.upper() == "QUOTED-PRINTABLE":
                value = binascii.a2b_qp(value)
            elif setting.upper() in ("B", "BASE64"):
                value = b"".join(value.split())
                parameters.append("ENCODING=b")
        # Outlook calls GBK by the name of its subset.
        text = value.decode("gb18030" if charset.lower() == "gb2312" else charset)
    except (ValueError, LookupError):
        problem = _("Line %(line)d cannot be read as %(charset)s text. Export the contacts again as UTF-8.")
        raise ValidationError(problem % {"line": number, "charset": storable(charset[:40]).upper()}) from None
    name = head[2].decode().upper()
    if is_old and name in ("FN", "N", "ORG", "TITLE", "NOTE", "ADR", "LABEL"):  # There, only \; is an escape.
        text = re.sub(r"(\\(?!;)|,)", r"\\\1", text)
    if not text.isprintable():
        text = _CONTROLS.sub("", storable(with_unix_lines(text))).replace("\n", r"\n")
    return Line(name, text, tuple(map(storable, parameters)), (head[1] or b"").decode())
