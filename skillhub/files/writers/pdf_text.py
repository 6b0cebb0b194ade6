"""Text as ReportLab's markup, each character in a font that has it. A missing one would be drawn as a box."""

import unicodedata
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path

import regex
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from skillhub.files.child import Refused
from skillhub.files.writers.blocks import Span, Spans

REGULAR, MONO, EAST_ASIAN = "DejaVuSans.ttf", "DejaVuSansMono.ttf", "wqy-microhei.ttc"
_BY_BOLD_AND_ITALIC = {
    (False, False): REGULAR,
    (True, False): "DejaVuSans-Bold.ttf",
    (False, True): "DejaVuSans-Oblique.ttf",
    (True, True): "DejaVuSans-BoldOblique.ttf",
}
_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
MAX_NAMED = 8


@cache
def font(name: str) -> TTFont:
    loaded = TTFont(name, Path(__file__).parent / "fonts" / name)
    pdfmetrics.registerFont(loaded)
    return loaded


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
        # The fonts have Hebrew and Arabic letters, but ReportLab would set them unjoined and from left to right.
        if unicodedata.bidirectional(character) not in ("R", "AL"):
            for name in (wanted, REGULAR, EAST_ASIAN):
                if font(name).face.charToGlyph.get(ord(character)) or character == "\n":
                    return name
        self._missing[character] = None
        return font(wanted).fontName
