import unicodedata
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor, Twips

from skillhub.files.writers.blocks import Block, Code, Heading, Item, Paragraph, Span, Spans, Table, plain

INDENT = 400  # In twentieths of a point, for each level of a list.
LEVELS = 9
PAGE, MARGIN = (210, 297), 22
MONO = "Consolas"


def write(title: str, blocks: list[Block]) -> bytes:
    document, output = _blank(title), BytesIO()
    _fill(document.add_paragraph(style="Title"), [Span(title)])
    lists: dict[int, int] = {}
    for block in blocks:
        match block:
            case Heading():
                _fill(document.add_heading(level=block.level), block.spans)
            case Paragraph():
                _add_paragraph(document, block, lists)
            case Code():
                document.add_paragraph(block.text, "Code").paragraph_format.left_indent = Twips(INDENT * block.depth)
            case Table():
                _add_table(document, block)
            case _:
                document.add_paragraph(style="Rule")
    document.save(output)
    return output.getvalue()


def _element(name: str, *children: Any, **attributes: object) -> Any:
    element = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    element.extend(children)
    return element


def _blank(title: str) -> Any:
    document: Any = Document()
    facts, page, styles = document.core_properties, document.sections[0], document.styles
    facts.title, facts.author, facts.comments = title, "", ""
    facts.created = facts.modified = datetime.now(UTC)
    page.page_width, page.page_height = map(Mm, PAGE)
    page.left_margin = page.right_margin = Mm(MARGIN)
    styles["Normal"].font.name = "Calibri"
    code = styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH)
    code.element.get_or_add_pPr().append(_element("shd", val="clear", fill="F2F3F5"))
    code.font.name, code.font.size = MONO, Pt(9.5)
    rule = styles.add_style("Rule", WD_STYLE_TYPE.PARAGRAPH)
    rule.element.get_or_add_pPr().append(_element("pBdr", _element("bottom", val="single", sz=4, color="C9CAD3")))
    link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER)
    link.font.underline, link.font.color.rgb = True, RGBColor.from_string("1D4ED8")
    return document


def _add_paragraph(document: Any, block: Paragraph, lists: dict[int, int]) -> None:
    paragraph = document.add_paragraph(style="Quote" if block.quoted else "List Paragraph" if block.depth else None)
    _fill(paragraph, block.spans)
    if block.item:
        if block.item.list_id not in lists:
            lists[block.item.list_id] = _new_list(document.part.numbering_part.element, block.item)
        numbering = paragraph._p.get_or_add_pPr().get_or_add_numPr()
        numbering.get_or_add_ilvl().val = min(block.depth, LEVELS) - 1
        numbering.get_or_add_numId().val = lists[block.item.list_id]
    elif block.depth or block.quoted:
        paragraph.paragraph_format.left_indent = Twips(INDENT * (block.depth + block.quoted))


def _new_list(numbering: Any, item: Item) -> int:
    """Each has a definition of its own, or Word would go on counting from the list before."""
    levels = [
        _element(
            "lvl",
            _element("start", val=item.first),
            _element("numFmt", val="bullet" if item.number is None else "decimal"),
            _element("lvlText", val=item.label if item.number is None else f"%{level + 1}."),
            _element("pPr", _element("ind", left=INDENT * (level + 1), hanging=INDENT)),
            ilvl=level,
        )
        for level in range(LEVELS)
    ]
    definition = len(numbering)
    numbering.insert(0, _element("abstractNum", *levels, abstractNumId=definition))
    numbering.append(_element("num", _element("abstractNumId", val=definition), numId=definition))
    return definition


def _add_table(document: Any, block: Table) -> None:
    table = document.add_table(0, len(block.alignments), "Table Grid")
    table.autofit = False
    for column, share in zip(table.columns, block.shares(), strict=True):
        column.width = Mm(share * (PAGE[0] - 2 * MARGIN))
    for cells in block.rows:
        for cell, spans, side in zip(table.add_row().cells, cells, block.alignments, strict=True):
            _fill(cell.paragraphs[0], spans)
            cell.paragraphs[0].alignment = getattr(WD_ALIGN_PARAGRAPH, side.upper())
    table.rows[0]._tr.get_or_add_trPr().append(_element("tblHeader"))  # Repeats it on each page.
    document.add_paragraph().paragraph_format.space_after = 0  # Word joins two tables that touch.


def _is_right_to_left(text: str) -> bool:
    directions = map(unicodedata.bidirectional, text)
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"


def _fill(paragraph: Any, spans: Spans) -> None:
    if _is_right_to_left(plain(spans)):
        paragraph._p.get_or_add_pPr().append(_element("bidi"))
    for span in spans:
        run = paragraph.add_run(span.text, "Hyperlink" if span.link else None)
        marks = {"bold": span.bold, "italic": span.italic, "strike": span.struck, "name": span.code and MONO}
        for name, value in (marks | {"rtl": _is_right_to_left(span.text)}).items():
            if value:
                setattr(run.font, name, value)
        if span.link:
            link = _element("hyperlink", run._r)
            link.rId = paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            paragraph._p.append(link)
