import datetime as dt
import re
from base64 import b64decode
from io import BytesIO

import openpyxl
import pptx
import pypdf
import pytest

from skillhub.files.child import Refused
from skillhub.files.readers.__main__ import extract
from skillhub.files.writers.__main__ import write
from tests.files.samples import REPORT, unzipped

FORMATS = ["pdf", "docx", "pptx", "xlsx"]
TABLE = "\n\n| a |\n|---|\n| b |\n"


def made(kind, content, title="Plan"):
    return b64decode(write({"format": kind, "title": title, "content": content}, b"")["data"])


def text_in(data):
    return extract({"ocr_seconds": 0}, data)["text"]


def test_word_has_real_headings_lists_tables_and_links():
    text = text_in(made("docx", REPORT))
    assert text.startswith("# Plan\nIntro with bold")
    assert "[link](https://example.com/a?b=1&c=2)" in text
    assert '3. Third\n  - Nested\n  - Again\n4. Fourth\nQuoted\nif a < b:\n    print("你好")\n## Costs\n' in text
    assert text.endswith("| Tea<br>green | 007 | 1.50 |\n| =1+1 | 12% | -3 |\n\n1. Anew")


def test_a_pdf_has_an_outline_links_and_its_text():
    data = made("pdf", REPORT)
    document = pypdf.PdfReader(BytesIO(data))
    assert [entry.title for entry in document.outline] == ["会议纪要", "Costs"]
    assert document.pages[0]["/Annots"][0].get_object()["/A"]["/URI"] == "https://example.com/a?b=1&c=2"
    assert all(each in text_in(data) for each in ("Zażółć", "Привет", "한국어", "<b>not markup</b> & more", "3. Third"))


def test_a_pdf_holds_east_asian_text_and_symbols():
    text = "营业时间 繁體 ひらがな 働く 한국어 → ✓ ≤"
    assert text in text_in(made("pdf", text))


CELLS = {
    "42": 42,
    "-1.50": -1.5,
    "0": 0,
    "7.1%": 0.071,
    "2027-03-31": dt.datetime(2027, 3, 31),  # noqa: DTZ001
    "`42`": "42",
    **{text: text for text in ("007", "+4420", "1,234", "1e5", "4111111111111111", "2027-02-30", "٤٢", "nan")},
    **{text: text for text in ("=1+1", '=HYPERLINK("x")', "@SUM(1)", "-2+3", "#N/A")},
}


def test_a_cell_is_a_number_only_if_it_plainly_is_and_never_a_formula():
    data = made("xlsx", "## Q1/Q2\n| =A1 |\n|---|\n" + "".join(f"| {text} |\n" for text in CELLS))
    sheet = openpyxl.load_workbook(BytesIO(data))["Q1 Q2"]
    assert [cell.value for cell in sheet["A"]] == ["=A1", *CELLS.values()]
    assert {cell.data_type for cell in sheet["A"]} == {"s", "n", "d"}
    assert sheet["A3"].number_format == "0.00"


def test_slides_break_at_headings_and_when_full_and_the_numbers_go_on():
    deck = pptx.Presentation(BytesIO(made("pptx", "## Steps\n" + "1. Go\n" * 15 + "## End\nBye")))
    assert [slide.shapes.title.text for slide in deck.slides] == ["Plan", "Steps", "Steps", "End"]
    first, second = (deck.slides[at].element.xpath(".//a:buAutoNum/@startAt") for at in (1, 2))
    assert (set(first), set(second), len(first + second)) == ({"1"}, {str(len(first) + 1)}, 15)


def words(letter, count, between=" "):
    return between.join(f"{letter}{number}x" for number in range(count))


AWKWARD = {
    "a long paragraph": words("a", 1500),
    "a long table": "| h | i |\n|-|-|\n| " + words("a", 150, " | 7 |\n| ") + " | 7 |",
    "long code": f"```\n{words('a', 150, chr(10))}\n```",
    "deep lists": "".join(f"{'  ' * depth}- a{depth}x\n" for depth in range(12)),
    "surplus cells": "| a0x |\n|-|\n| a1x | a2x |",
    "empty things": "#\n\n-\n- ```\n  a0x\n  ```\n\n```\n```\n\n| |\n|-|\n\n---\n\n#### a1x",
    "odd characters": "a0x\x01 &#1; \ufe0f a1x\u200d\ta2x 中<br>文 [a3x](javascript:a4x) ![a5x](https://example.com/i.png)",
    "unused sources": "[a0x]: https://example.com/a1x",
    "the library's markup": '<img src="/a0x"/> <font name="a1x"> </para> a2x',
}


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("content", AWKWARD.values(), ids=list(AWKWARD))
def test_no_word_is_lost(kind, content):
    assert re.findall(r"a\d+x", content)
    assert set(re.findall(r"a\d+x", text_in(made(kind, content + TABLE)))) == set(re.findall(r"a\d+x", content))


def test_a_cell_taller_than_a_page_goes_on_over_pages():
    assert "a2999x" in text_in(made("pdf", f"| h | i |\n|-|-|\n| 1 | {words('a', 3000)} |"))


def test_right_to_left_text_is_marked_so_in_word():
    assert b"<w:bidi/>" in unzipped(made("docx", "שלום עולם"))["word/document.xml"]


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        ("xlsx", "a,b\n1,2", "needs a Markdown table"),
        ("xlsx", "|a|\n|-|\n" + "|1|\n" * 4000, "3,333 rows at most"),
        ("xlsx", "|a|\n|-|\n|" + "x" * 40_000, "32,767"),
        ("pdf", "|a" * 21 + "\n" + "|-" * 21, "20 columns"),
        ("pptx", f"|a|\n|-|\n|{words('a', 900)}|", "too tall"),
        ("docx", "a\n" * 30_000, "too many lines"),
    ],
    ids=range(6),
)
def test_what_does_not_fit_a_format_is_refused_not_cut(kind, content, cause):
    with pytest.raises(Refused, match=cause):
        made(kind, content)
