from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from itertools import groupby
from typing import Any

from pptx import Presentation
from pptx.enum.text import MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.xmlchemy import OxmlElement
from pptx.util import Pt

from skillhub.files.writers import pptx_layout as layout
from skillhub.files.writers.blocks import Block, Code, Paragraph, Span, Spans, Table, plain, width

SLIDE_WIDTH, LEFT, TOP = 960, 48, 122
COVER, TITLE_AND_TEXT, TITLE_ONLY = 0, 1, 5  # Layouts of python-pptx's template.
TITLE_SIZE, TITLE_ROOM = 32, 90  # So many characters fit a title at that size.
MONO = "Consolas"


def write(title: str, blocks: list[Block]) -> bytes:
    deck, output = _blank(title), BytesIO()
    cover = _add_slide(deck, COVER, [Span(title)], 40)
    _remove(cover.placeholders[1])
    for slide in layout.slides(title, blocks):
        _draw(deck, slide)
    deck.save(output)
    return output.getvalue()


def _blank(title: str) -> Any:
    """The template is 4:3, so everything in it is stretched to 16:9."""
    deck: Any = Presentation()
    facts, stretch = deck.core_properties, Pt(SLIDE_WIDTH) / deck.slide_width
    facts.title, facts.author, facts.last_modified_by, facts.comments = title, "", "", ""
    facts.created = facts.modified = datetime.now(UTC)
    deck.slide_width = Pt(SLIDE_WIDTH)
    deck.element.sldSz.attrib.pop("type", None)
    for page in (deck.slide_master, *deck.slide_layouts):
        for shape in page.shapes:
            if shape.element.xfrm is not None:  # The others inherit their place.
                shape.left, shape.width = round(shape.left * stretch), round(shape.width * stretch)
    return deck


def _remove(shape: Any) -> None:
    shape.element.getparent().remove(shape.element)


def _add_slide(deck: Any, kind: int, title: Spans, size: float) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[kind])
    shrink = min(1, (TITLE_ROOM / max(1, width(plain(title)))) ** 0.5)
    paragraph = slide.shapes.title.text_frame.paragraphs[0]
    paragraph.alignment = None if kind == COVER else PP_ALIGN.LEFT
    _fill(paragraph, title, max(10, round(size * shrink)))
    return slide


def _draw(deck: Any, content: layout.Slide) -> None:
    has_text = any(not isinstance(part, Table) for part in content.parts)
    slide = _add_slide(deck, TITLE_AND_TEXT if has_text else TITLE_ONLY, content.title, TITLE_SIZE)
    top, placeholder = float(TOP), slide.placeholders[1] if has_text else None
    for _, group in groupby(content.parts, lambda part: id(part) if isinstance(part, Table) else None):
        parts = list(group)
        height = sum(map(layout.height, parts))
        if isinstance(parts[0], Table):
            _add_table(slide, parts[0], top + layout.GAP)
        else:
            box, placeholder = placeholder or slide.shapes.add_textbox(0, 0, 0, 0), None
            box.left, box.top, box.width, box.height = map(Pt, (LEFT, top, layout.WIDTH, height + layout.GAP))
            _fill_frame(box.text_frame, [part for part in parts if not isinstance(part, Table)])
        top += height


def _fill_frame(frame: Any, parts: list[Paragraph | Code]) -> None:
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    for index, part in enumerate(parts):
        paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
        paragraph.space_before, paragraph.space_after = 0, Pt(layout.GAP)
        if isinstance(part, Code):
            _mark(paragraph, Paragraph([]))
            _fill(paragraph, [Span(part.text, code=True)], layout.SMALL_SIZE)
        else:
            _mark(paragraph, part)
            _fill(
                paragraph, [replace(span, italic=span.italic or part.quoted) for span in part.spans], layout.TEXT_SIZE
            )


def _mark(paragraph: Any, block: Paragraph) -> None:
    paragraph.level = min(max(block.depth - 1, 0), 8)
    properties = paragraph._p.get_or_add_pPr()
    properties.set("marL", str(Pt(layout.INDENT * (block.depth + block.quoted))))
    properties.set("indent", str(-Pt(layout.INDENT) if block.item else 0))
    if not block.item:
        name, attributes = "buNone", {}
    elif block.item.number is None:
        name, attributes = "buChar", {"char": block.item.label}
    else:
        name, attributes = "buAutoNum", {"type": "arabicPeriod", "startAt": str(_start(paragraph, block.item.number))}
    properties.append(bullet := OxmlElement(f"a:{name}"))
    bullet.attrib.update(attributes)


def _start(paragraph: Any, number: int) -> int:
    """Items count on from `startAt` while they have the same one, and no other paragraph at their level is between."""
    run = 0
    for before in paragraph._p.itersiblings(preceding=True):
        if before.tag == paragraph._p.tag and before.pPr.lvl <= paragraph.level:
            if before.pPr.lvl < paragraph.level or not before.xpath("a:pPr/a:buAutoNum"):
                break
            run += 1
    return min(max(number - run, 1), 32767)


def _add_table(slide: Any, block: Table, top: float) -> None:
    heights = layout.row_heights(block)
    place = map(Pt, (LEFT, top, layout.WIDTH, sum(heights)))
    table = slide.shapes.add_table(len(block.rows), len(block.alignments), *place).table
    for column, share in zip(table.columns, block.shares(), strict=True):
        column.width = Pt(share * layout.WIDTH)
    for row, cells, height in zip(table.rows, block.rows, heights, strict=True):
        row.height = Pt(height)
        for cell, spans, side in zip(row.cells, cells, block.alignments, strict=True):
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = getattr(PP_ALIGN, side.upper())
            _fill(paragraph, spans, layout.SMALL_SIZE)


def _fill(paragraph: Any, spans: Spans, size: float) -> None:
    for span in spans:
        for index, line in enumerate(span.text.split("\n")):
            if index:
                paragraph._p.add_br().get_or_add_rPr().sz = round(size * 100)
            run = paragraph.add_run()
            run.text, run.font.size, run.font.bold, run.font.italic = (
                line,
                Pt(size),
                span.bold or None,
                span.italic or None,
            )
            run.font.name = MONO if span.code else None
            if span.struck:
                run.font._rPr.set("strike", "sngStrike")
            if span.link:
                run.hyperlink.address = span.link
    if not spans:  # An empty cell would take the height of the default size.
        paragraph._p.get_or_add_endParaRPr().sz = round(size * 100)
