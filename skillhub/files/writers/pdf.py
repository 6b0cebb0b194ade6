from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from typing import Any

from reportlab import platypus
from reportlab.lib import colors, enums, pagesizes
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus.doctemplate import LayoutError

from skillhub.files.child import Refused
from skillhub.files.writers.blocks import Block, Code, Heading, Paragraph, Span, Spans, Table, plain, width
from skillhub.files.writers.pdf_text import MONO, REGULAR, Typesetter, font

MARGIN, FRAME_PADDING, INDENT = 54, 6, 22
TITLE_SIZE, HEADING_SIZES, TEXT_SIZE, SMALL_SIZE = 21, (16, 13, 11.5, 10, 10, 10), 10, 8.5
MAX_UPRIGHT_COLUMNS, MAX_COLUMNS = 7, 20
SHADE, LINE, MUTED = colors.HexColor("#f2f3f5"), colors.HexColor("#c9cad3"), colors.HexColor("#555862")
_ALIGNMENTS = {"left": enums.TA_LEFT, "center": enums.TA_CENTER, "right": enums.TA_RIGHT}


class _Document(platypus.SimpleDocTemplate):
    def afterFlowable(self, flowable: Any) -> None:  # noqa: N802
        if bookmark := getattr(flowable, "bookmark", None):
            key = f"{self.page}:{bookmark[0]}"
            self.canv.bookmarkPage(key)
            self.canv.addOutlineEntry(bookmark[0], key, bookmark[1])

    def afterPage(self) -> None:  # noqa: N802
        self.canv.setFont(REGULAR, SMALL_SIZE)
        self.canv.setFillColor(MUTED)
        self.canv.drawCentredString(self.pagesize[0] / 2, MARGIN / 2, str(self.page))


def write(title: str, blocks: list[Block]) -> bytes:
    columns = max((len(block.alignments) for block in blocks if isinstance(block, Table)), default=0)
    if columns > MAX_COLUMNS:
        raise Refused(f"A table in a PDF can have {MAX_COLUMNS} columns at most. Split it, or make an xlsx.")
    size, output = pagesizes.landscape(pagesizes.A4) if columns > MAX_UPRIGHT_COLUMNS else pagesizes.A4, BytesIO()
    margins: dict[str, Any] = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
    document = _Document(
        output, pagesize=size, title=title, author="", initialFontName=font(REGULAR).fontName, **margins
    )
    layout = _Layout(document.width - 2 * FRAME_PADDING)
    story = [layout.text([Span(title, bold=True)], TITLE_SIZE, spaceAfter=12)]
    story += [flowable for block in blocks for flowable in layout.flowables(block)]
    layout.typesetter.check()
    try:
        document.build(story)
    except LayoutError:
        raise Refused("A table does not fit on the page. Shorten its header, or make a docx or xlsx.") from None
    return output.getvalue()


class _Layout:
    def __init__(self, room: float) -> None:
        self.typesetter, self._room, self._open_levels = Typesetter(), room, list[int]()

    def text(self, spans: Spans, size: float, bullet: str | None = None, **style: Any) -> Any:
        # Chinese and Japanese have no spaces to break a line at.
        wrap = "CJK" if width(plain(spans)) > len(plain(spans)) else None
        look = ParagraphStyle("", fontName=REGULAR, fontSize=size, leading=size * 1.45, wordWrap=wrap, **style)
        return platypus.Paragraph(self.typesetter.markup(spans), look, bullet)

    def flowables(self, block: Block) -> Iterator[Any]:
        match block:
            case Heading():
                yield self._heading(block)
            case Paragraph():
                yield self._paragraph(block)
            case Code():
                yield self._code(block)
            case Table():
                yield self._table(block)
            case _:
                yield platypus.HRFlowable("100%", 0.5, color=LINE, spaceBefore=8, spaceAfter=8)

    def _heading(self, block: Heading) -> Any:
        spans = [replace(span, bold=True) for span in block.spans]
        heading = self.text(spans, HEADING_SIZES[block.level - 1], spaceBefore=12, spaceAfter=4, keepWithNext=True)
        # An outline may not skip a level, as headings may.
        self._open_levels = [*(level for level in self._open_levels if level < block.level), block.level]
        heading.bookmark = (plain(spans) or " ", len(self._open_levels) - 1)
        return heading

    def _paragraph(self, block: Paragraph) -> Any:
        indent = INDENT * (block.depth + block.quoted)
        return self.text(
            block.spans or [Span("\xa0")],
            TEXT_SIZE,
            block.item.label if block.item else None,
            leftIndent=indent,
            bulletIndent=indent - 6,
            bulletAnchor="end",
            bulletFontName=REGULAR,
            textColor=MUTED if block.quoted else colors.black,
            spaceBefore=2 if block.depth else 6,
            spaceAfter=2 if block.depth else 6,
        )

    def _code(self, block: Code) -> Any:
        indent = INDENT * block.depth + 6
        columns = int((self._room - indent - 6) / font(MONO).stringWidth("m", SMALL_SIZE))
        text = "\n".join(
            self.typesetter.in_fonts(part, MONO) for line in block.text.split("\n") for part in _folded(line, columns)
        )
        box: dict[str, Any] = {
            "backColor": SHADE,
            "borderPadding": 6,
            "spaceBefore": 12,
            "spaceAfter": 12,
            "rightIndent": 6,
        }
        style = ParagraphStyle("", fontName=MONO, fontSize=SMALL_SIZE, leading=12, leftIndent=indent, **box)
        return platypus.XPreformatted(text, style)

    def _table(self, block: Table) -> Any:
        alignments = [_ALIGNMENTS[each] for each in block.alignments]
        rows = [
            [self.text(cell, SMALL_SIZE, alignment=side) for cell, side in zip(row, alignments, strict=True)]
            for row in block.rows
        ]
        style: list[Any] = [
            ("FONT", (0, 0), (-1, -1), REGULAR),
            ("GRID", (0, 0), (-1, -1), 0.5, LINE),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ("BACKGROUND", (0, 0), (-1, 0), SHADE),
        ]
        widths = [share * self._room for share in block.shares()]
        return platypus.LongTable(rows, widths, style=style, repeatRows=1, splitInRow=1, spaceBefore=6, spaceAfter=10)


def _folded(line: str, columns: int) -> Iterator[str]:
    start = used = 0
    for index, character in enumerate(line):
        if (used := used + width(character)) > columns:
            yield line[start:index]
            start, used = index, width(character)
    yield line[start:]
