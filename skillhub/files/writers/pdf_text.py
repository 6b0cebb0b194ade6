"""Text as ReportLab's markup, each character in a font that has it. A missing one would be drawn as a box."""

import unicodedata
from functools import cache
from html import escape
from io import BytesIO
from itertools import groupby

import pymupdf_fonts
import regex
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont

from skillhub.files.child import Refused
from skillhub.files.writers.blocks import Span, Spans

# Noto Sans, Cascadia Mono and FiraGO, by their names in the package.
REGULAR, MONO, SYMBOLS = "notos", "cascadia", "figo"
_BY_BOLD_AND_ITALIC = {
    (False, False): REGULAR,
    (True, False): "notosbo",
    (False, True): "notosit",
    (True, True): "notosbi",
}
# PDF's standard East Asian fonts, which the viewer supplies, each with the encoding of the characters that it has.
_EAST_ASIAN = {"STSong-Light": "gbk", "HeiseiKakuGo-W5": "cp932", "HYGothic-Medium": "cp949"}
# The fonts have other scripts too, but ReportLab would set them unjoined and from left to right.
_SETTABLE = regex.compile(
    r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Georgian}\p{Han}\p{Kana}\p{Hira}\p{Hangul}\p{Common}\p{Inherited}]"
)
_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
MAX_NAMED = 8


@cache
def font(name: str) -> TTFont | UnicodeCIDFont:
    loaded = UnicodeCIDFont(name) if name in _EAST_ASIAN else TTFont(name, BytesIO(pymupdf_fonts.myfont(name)))
    pdfmetrics.registerFont(loaded)
    return loaded


def _has(name: str, character: str) -> bool:
    if isinstance(loaded := font(name), TTFont):
        return bool(loaded.face.charToGlyph.get(ord(character))) or character == "\n"
    return character.isprintable() and bool(character.encode(_EAST_ASIAN[name], errors="ignore"))


class Typesetter:
    def __init__(self) -> None:
        self._missing: dict[str, None] = {}

    def markup(self, spans: Spans) -> str:
        return "".join(map(self._span, spans)).replace("\n", "<br/>")

    def in_fonts(self, text: str, wanted: str) -> str:
        text = _IGNORABLE.sub("", unicodedata.normalize("NFC", text)).replace("\t", " ")
        runs = groupby(text, lambda character: self._font_for(character, wanted))
        return "".join(f'<font name="{name}">{escape("".join(run))}</font>' for name, run in runs)

    def check(self) -> None:
        if self._missing:
            named = ", ".join(f"{each} (U+{ord(each):04X})" for each in list(self._missing)[:MAX_NAMED])
            more = f" and {len(self._missing) - MAX_NAMED} more" if len(self._missing) > MAX_NAMED else ""
            raise Refused(f"A PDF cannot show {named}{more}. Leave them out, or make a docx, which takes any script.")

    def _span(self, span: Span) -> str:
        text = self.in_fonts(span.text, MONO if span.code else _BY_BOLD_AND_ITALIC[span.bold, span.italic])
        text = f"<strike>{text}</strike>" if span.struck else text
        return f'<a href="{escape(span.link)}" color="#1d4ed8"><u>{text}</u></a>' if span.link else text

    def _font_for(self, character: str, wanted: str) -> str:
        for name in (wanted, REGULAR, SYMBOLS, MONO, *_EAST_ASIAN) if _SETTABLE.match(character) else ():
            if _has(name, character):
                return name
        self._missing[character] = None
        return font(wanted).fontName
