import datetime as dt
import struct
import zlib
from io import BytesIO

import docx
import openpyxl
import pptx
import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from skillhub.files.child import Refused
from skillhub.files.errors import WorkspaceError
from skillhub.files.readers import base, kinds, ocr, pdf
from skillhub.files.readers.__main__ import extract
from tests.files import samples
from tests.files.samples import patched, picture, saved
from tests.support.files import zipped

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
CSV = "name;price\nCafé 茶;1,50\n"


def read(data, ocr_seconds=60):
    return extract({"ocr_seconds": ocr_seconds}, data)


def png_claiming(width, height):
    data = saved(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(encoding, line_end):
    assert read(CSV.replace("\n", line_end).encode(encoding))["text"] == CSV


@pytest.mark.parametrize("text", ["", "BMW,Audi\n", "PK is a key", "How to read %PDF-1.4 headers", "<svg onload=x>"])
def test_text_that_starts_like_something_else_is_text(text):
    assert read(text.encode())["text"] == text


def test_a_stray_nul_is_dropped(text_of):
    assert text_of(b"Total\0: 12") == "Total: 12"


REFUSALS = {
    "binary": (bytes(range(256)) * 9, "not UTF-8 text"),
    "zeros": (bytes(400), "not UTF-8 text"),
    "another charset": ("Café".encode("cp1252"), "CSV UTF-8"),
    "old Office": (OLE, "Save it as .docx"),
    "Office with a password": (OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
    "PDF with a password": (samples.pdf("Secret", encrypt="open sesame"), "password"),
    "HEIC": (b"\0\0\0\x18ftypheic" + bytes(50), "Export it as JPEG"),
    "zip": (zipped({"word/a.txt": "a"}), "Unpack it"),
    "OpenDocument": (zipped({"mimetype": "application/vnd.oasis.opendocument.text"}), "Save it as .docx"),
    "pixel bomb": (png_claiming(60_000, 60_000), "60,000 × 60,000"),
}


@pytest.mark.parametrize(("data", "advice"), REFUSALS.values(), ids=list(REFUSALS))
def test_what_cannot_be_read_says_what_to_do(data, advice):
    with pytest.raises(Refused, match=advice):
        read(data)


def test_an_office_file_that_swells_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(kinds, "MAX_INFLATED_BYTES", 2**20)
    with pytest.raises(Refused, match="unpacks to more than 1 MB"):
        read(zipped({"[Content_Types].xml": "", "word/document.xml": bytes(2**21)}))


@pytest.mark.parametrize("data", [b"%PDF-1.7 nothing", b"PK\3\4 cut off", b"\x89PNG\r\n cut off"])
def test_a_damaged_file_costs_only_its_child_process(text_of, data):
    with pytest.raises(WorkspaceError, match=r"sample cannot be read\. It is damaged"):
        text_of(data)


def test_a_cut_is_said(monkeypatch):
    monkeypatch.setattr(base, "MAX_CHARACTERS", 10)
    assert read(b"0123456789")["notice"] == ""
    found = read(b"0123456789X")
    assert (found["text"], found["notice"]) == ("0123456789", "Only the first 10 characters were read.")


def test_word_keeps_order_numbers_and_tracked_changes():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.add_heading("Terms", 2)
    document.add_paragraph("Pay", "List Number")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text, table.cell(0, 2).text, table.cell(1, 2).text = "Wide", "a|b", "7"
    document.add_comment(document.add_paragraph("Ship", "List Number").runs, "Really?")
    document.add_paragraph("CHANGED")
    changes = "<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>60</w:t></w:r></w:ins>"
    field = "<w:sdt><w:sdtContent><w:r><w:t> days</w:t></w:r></w:sdtContent></w:sdt>"
    data = patched(saved(document), "word/document.xml", ("<w:r><w:t>CHANGED</w:t></w:r>", changes + field))
    assert read(data)["text"].splitlines() == [
        "## Terms",
        "1. Pay",
        "| Wide |  | a\\|b |",
        "| --- | --- | --- |",
        "|  |  | 7 |",
        "",
        "2. Ship[comment 0]",
        "60 days",
        "[Header] Draft",
        "[comment 0] Really?",
    ]


def test_excel_gives_what_a_cell_means():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["A title on top"])
    sheet.append([])
    sheet.append([dt.date(2027, 3, 1), dt.datetime(2027, 3, 1, 9, 30), dt.timedelta(hours=26), None, True])  # noqa: DTZ001
    sheet.append([0.075, 7, 0.1 + 0.2, 12.5, "=1+2", "=2+2", '=""', 0])
    for place, style in {"A4": "0.0%", "B4": "000", "D4": "#,##0.00 [$€-407]"}.items():
        sheet[place].number_format = style
    book.create_sheet("Old").sheet_state = "hidden"
    cached = ("<f>1+2</f><v></v>", "<f>1+2</f><v>3</v>"), ('<c r="G4">', '<c r="G4" t="str">')
    data = patched(saved(book), "xl/worksheets/sheet1.xml", *cached, ('ref="A1:H4"', 'ref="A1"'))
    lines = read(data)["text"].splitlines()
    assert lines[:2] == ["## Sheet: Sheet", "| Row | A | B | C | D | E | F | G | H |"]
    assert lines[3:] == [
        "| 1 | A title on top |",
        "| 3 | 2027-03-01 | 2027-03-01 09:30:00 | 26:00:00 |  | TRUE |",
        "| 4 | 7.5% | 007 | 0.3 | 12.5 € | 3 | =2+2 (not calculated) |  | 0 |",
        "",
        "## Sheet: Old (hidden)",
        "(empty)",
    ]


def test_powerpoint_gives_groups_tables_charts_and_notes():
    deck, place, numbers = pptx.Presentation(), (0, 0, 99, 99), CategoryChartData()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, first.notes_slide.notes_text_frame.text = "Sales", "Speak slowly"
    first.shapes.add_group_shape().shapes.add_textbox(*place).text = "Grouped"
    first.shapes.add_table(1, 1, *place).table.cell(0, 0).text = "Cell"
    numbers.categories = ["May"]
    numbers.add_series("Tea", [4.5])
    second.shapes.add_chart(XL_CHART_TYPE.PIE, *place, numbers)
    second.shapes.add_picture(BytesIO(saved(picture(), "PNG")), 0, 0)
    found = read(saved(deck))
    assert found["text"].split("\n\n")[:3] == [
        "## Slide 1: Sales\nGrouped\n| Cell |\n| --- |",
        "Notes: Speak slowly",
        "## Slide 2\nChart\n|  | May |\n| --- | --- |\n| Tea | 4.5 |",
    ]
    assert found["notice"] == "Pictures and diagrams were not read (1)."


def test_a_pdf_gives_what_was_typed_into_its_form():
    data = samples.pdf("Name:", lambda canvas: canvas.acroForm.textfield(name="who", value="Ada Lovelace", x=9, y=9))
    assert read(data, ocr_seconds=0)["text"] == "[Page 1]\nName:\n\n[Page 2]\nAda Lovelace\n"


def test_scanned_pages_are_read_in_their_place(text_of):
    text = text_of(samples.pdf("Cover letter", picture("Invoice 4711", "Opening hours"), "The end"))
    assert text.startswith("[Scanned pages were read by OCR")
    assert "Cover letter\n\n[Page 2]\nScanned with Lens\nInvoice 4711\nOpening hours\n\n[Page 3]\nThe end" in text


def test_scanned_pages_past_the_limit_are_named(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_OCR_PAGES", 0)
    found = read(samples.pdf(picture("Invoice"), "Typed"))
    assert "[This scanned page was not read.]\n\n[Page 2]\nTyped" in found["text"]
    assert "were not read (1)" in found["notice"]


def test_a_transparent_picture_is_read_on_white():
    assert read(saved(picture("Total 82", mode="RGBA", background=(0, 0, 0, 0)), "PNG"))["text"] == "Total 82"


def test_a_long_screenshot_gives_each_line_once():
    lines = [f"Line {number}" for number in range(10, 20)]
    assert ocr.lines(picture(*lines, size=(300, 2400), step=230)) == lines


@pytest.mark.parametrize("degrees", [-30, 8, 90, 180, 270])
def test_turned_text_is_read(degrees):
    page = picture("Invoice 4711 is due", "Opening hours", size=(450, 450))
    turned = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert sorted("  ".join(ocr.lines(turned)).split("  ")) == ["Invoice 4711 is due", "Opening hours"]
