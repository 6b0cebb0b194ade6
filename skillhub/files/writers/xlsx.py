"""Each table becomes a sheet, named for the heading above it. Any other text goes on a last sheet."""

import math
import re
from contextlib import suppress
from datetime import date
from io import BytesIO
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from skillhub.files.child import Refused
from skillhub.files.writers.blocks import Block, Code, Heading, Paragraph, Span, Spans, Table, plain, width

MAX_CELL = 32_767
MAX_DIGITS = 15  # Excel would turn further ones into zeros.
MAX_NAME = 28  # Of 31, which leaves room for the number that tells two alike apart.
MAX_WIDTH = 60
LINE_HEIGHT, MAX_HEIGHT = 15, 409
_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?)(%?)")
_DATE = re.compile(r"(19|[2-9][0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}")  # Excel has no dates before 1900.


def write(title: str, blocks: list[Block]) -> bytes:
    book, output = Workbook(), BytesIO()
    book.properties.title, book.properties.creator = title, ""
    book.remove(book.worksheets[0])
    notes: list[Spans] = []
    name, heading = title, list[Span]()
    for block in blocks:
        match block:
            case Table():
                _add_sheet(book, name, block.rows, block.alignments)
                # A heading is not repeated among the notes if all that it did was name the sheet.
                if notes and notes[-1] is heading and _sheet_name(name) == name:
                    notes.pop()
            case Heading():
                name = plain(block.spans)
                notes.append(heading := [Span(name, bold=True)])
            case Paragraph():
                notes.append([Span(f"{block.item.label} "), *block.spans] if block.item else block.spans)
            case Code():
                notes.append([Span(block.text, code=True)])
    if not book.worksheets:
        raise Refused("A spreadsheet needs a Markdown table: a header row, a row such as |---|---|, then the data.")
    if notes:
        _add_sheet(book, "Notes", [[note] for note in notes], None)
    book.save(output)
    return output.getvalue()


def _sheet_name(text: str) -> str:
    name = " ".join(re.sub(r"[\\/?*\[\]:]", " ", text).split())[:MAX_NAME].strip("' ") or "Sheet"
    return f"{name} 1" if name.casefold() == "history" else name  # Excel keeps that one for itself.


def _add_sheet(book: Workbook, name: str, rows: list[list[Spans]], alignments: list[str] | None) -> None:
    sheet = book.create_sheet(_sheet_name(name))
    for column, cells in enumerate(zip(*rows, strict=True), 1):
        widest = max(width(line) for spans in cells for line in plain(spans).split("\n"))
        sheet.column_dimensions[get_column_letter(column)].width = min(widest + 4, MAX_WIDTH)
        side = alignments[column - 1] if alignments else "left"
        for row, spans in enumerate(cells, 1):
            cell = sheet.cell(row, column)
            cell.alignment = Alignment(None if side == "left" else side, "top", wrap_text=True)
            _fill(cell, spans, is_header=bool(alignments) and row == 1)
    # Excel fits a row to its wrapped text on opening; LibreOffice does not.
    for row, contents in enumerate(rows, 1):
        if (lines := max(map(_lines, contents))) > 1:
            sheet.row_dimensions[row].height = min(lines * LINE_HEIGHT, MAX_HEIGHT)
    sheet.page_setup.fitToPage, sheet.page_setup.fitToHeight = True, 0
    if alignments:
        sheet.freeze_panes = "A2"


def _lines(spans: Spans) -> int:
    return sum(math.ceil(width(line) / (MAX_WIDTH - 4)) or 1 for line in plain(spans).split("\n"))


def _fill(cell: Any, spans: Spans, *, is_header: bool) -> None:
    links = list(dict.fromkeys(span.link for span in spans if span.link))
    # A cell can hold one link, so any others are spelled out.
    text = " ".join([plain(spans), *(link for link in links[1:] if link not in plain(spans))])
    if len(text) > MAX_CELL:
        raise Refused(f"A cell can hold {MAX_CELL:,} characters at most. Shorten the one that starts {text[:30]}.")
    if is_header:
        cell.fill = PatternFill("solid", fgColor="F2F3F5")
    if not text:
        return
    cell.value, cell.number_format = (text, "@") if is_header or any(span.code for span in spans) else _typed(text)
    if isinstance(cell.value, str):
        # openpyxl takes =… for a formula and #N/A for an error. The prefix keeps it text when someone edits it, too.
        cell.data_type, cell.quotePrefix = "s", text[0] in "=+-@"
    if links:
        cell.hyperlink = links[0]
    looks: dict[str, Any] = {"underline": "single", "color": "1D4ED8"} if links else {}
    cell.font = Font(
        "Calibri", 11, bold=all(span.bold for span in spans), strike=all(span.struck for span in spans), **looks
    )


def _typed(text: str) -> tuple[object, str]:
    """Only what can mean one thing. 007 is a code, +4420… a phone number, and 1,234 depends on the country."""
    if (number := _NUMBER.fullmatch(text)) and sum(map(str.isdigit, text)) <= MAX_DIGITS:
        digits, decimals, percent = number.groups("")
        return float(f"{digits}e-2" if percent else digits), f"0.{'0' * len(decimals)}".rstrip(".") + percent
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            return date.fromisoformat(text), "yyyy-mm-dd"
    return text, "@" if text.isdigit() else "General"
