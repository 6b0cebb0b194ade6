import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import psutil
import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from skillhub.core import extraction, extractors
from skillhub.core.guarded import Response
from skillhub.core.readable import Unreadable, main_text, plain_text
from tests.support.processes import eventually

URL = "https://site.example/docs/a.html"
IMAGE = b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(2000)


def response(body: bytes, media_type: str, charset: str | None = None) -> Response:
    return Response(200, URL, media_type, charset, body, False)


def pdf(*pages: str, password: str | None = None) -> bytes:
    writer = PdfWriter()
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Courier")}
    )
    for text in pages:
        page, content = writer.add_blank_page(200, 200), StreamObject()
        content.set_data(f"BT /F 9 Tf ({text}) Tj ET".encode())
        page[NameObject("/Contents")] = content
        page[NameObject("/Resources")] = DictionaryObject(
            {NameObject("/Font"): DictionaryObject({NameObject("/F"): font})}
        )
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := BytesIO())
    return file.getvalue()


TEXTS = {
    "JSON": (response('{"a": "é"}'.encode(), "application/json"), '{"a": "é"}'),
    "a JSON dialect": (response(b"{}", "application/problem+json"), "{}"),
    "XML": (response(b"<a/>", "application/atom+xml"), "<a/>"),
    "a stated charset": (response("営業時間".encode("shift_jis"), "text/plain", "shift_jis"), "営業時間"),
    "Latin-1 as browsers read it": (response("“5 €”".encode("cp1252"), "text/plain", "ISO-8859-1"), "“5 €”"),
    "Shift_JIS as browsers read it": (response("①営業".encode("cp932"), "text/plain", "Shift_JIS"), "①営業"),
    "GB2312 as browsers read it": (response("朱镕基".encode("gbk"), "text/plain", "gb2312"), "朱镕基"),
    "EUC-KR as browsers read it": (response("똠".encode("cp949"), "text/plain", "euc-kr"), "똠"),
    "UTF-16": (response("some words".encode("utf-16"), "text/csv", "utf-16"), "some words"),
    "a byte order mark": (response(b"\xef\xbb\xbfa", "text/csv"), "a"),
    "a NUL": (response(b"a\0b", "text/plain"), "ab"),
    "a bad byte": (
        response(b"a\xffb", "text/plain"),
        "[Some bytes are not valid utf-8, and are shown as \ufffd.]\na\ufffdb",
    ),
    "a lone surrogate": (response(b"+2AA-", "text/plain", "utf-7"), "\ufffd"),
    "text with no type": (response(b"words", ""), "words"),
    "no body": (response(b"", "application/pdf"), ""),
    "an empty page": (response(b"", "text/html"), ""),
}
NOT_TEXTS = {
    "an image": (response(IMAGE, "image/png"), "image/png"),
    "an image called a page": (response(IMAGE, "text/html"), "binary"),
    "a download": (response(IMAGE, "application/octet-stream"), "application/octet-stream"),
    "a spreadsheet": (response(b"PK", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"), "sheet"),
    "a codec that is no charset": (response(b"a", "text/plain", "zlib"), "character set"),
    "part of a PDF": (replace(response(b"%PDF-1.4", "application/pdf"), truncated=True), "(?i)pdf"),
}


@pytest.mark.parametrize(("reply", "text"), TEXTS.values(), ids=list(TEXTS))
def test_text_is_returned(reply: Response, text: str) -> None:
    assert plain_text(reply) == main_text(reply) == text


@pytest.mark.parametrize(("reply", "cause"), NOT_TEXTS.values(), ids=list(NOT_TEXTS))
def test_anything_else_is_named(reply: Response, cause: str) -> None:
    for read in (plain_text, main_text):
        with pytest.raises(Unreadable, match=cause):
            read(reply)


def test_plain_text_keeps_the_source_of_a_page() -> None:
    assert plain_text(response(b"<p>a</p>", "text/html")) == "<p>a</p>"


PAGES = {
    "a title and links": (
        "<!doctype html><html><head><title>Shop</title></head><body><p>See <a href='b'>more</a></p></body></html>",
        "# Shop\n\nSee [more](https://site.example/docs/b)",
    ),
    "a fragment": ("<p>Open</p>", "Open"),
    "no tags": ("Open", "Open"),
    "an XML declaration": ('<?xml version="1.0" encoding="utf-8"?><html><body><p>Open</p></body></html>', "Open"),
    "a long preamble": (f"<!-- {'a' * 99} --><html><head><title>A</title></head><p>Open</p></html>", "# A\n\nOpen"),
    "UTF-8 that is not declared": ("<p>café</p>".encode(), "café"),
    "a charset in http-equiv": (
        '<meta http-equiv="Content-Type" content="text/html; charset=windows-1251"><p>Часы работы</p>'.encode("cp1251"),
        "Часы работы",
    ),
}


@pytest.mark.parametrize(("page", "text"), PAGES.values(), ids=list(PAGES))
def test_a_short_page_gives_its_text(page: str | bytes, text: str) -> None:
    assert extraction.page_text(page, URL) == text


def test_an_article_comes_without_its_menu() -> None:
    paragraphs = "".join(f"<p>On day {day} the shop opens at nine and closes at five.</p>" for day in range(20))
    page = f"<html><title>Hours</title><body><nav>Menu</nav><article><h1>Hours</h1>{paragraphs}</article></body></html>"
    text = extraction.page_text(page, URL)
    assert text.startswith("# Hours\n\nOn day 0")
    assert "Menu" not in text


@pytest.mark.parametrize("notice", ["", "<noscript>Turn on scripts.</noscript>"])
def test_a_page_of_scripts_is_explained(notice: str) -> None:
    page = f"<html><head><title>App</title></head><body>{notice}<div></div><script>start()</script></body></html>"
    with pytest.raises(extraction.NoText, match="JavaScript"):
        extraction.page_text(page, URL)


BAD_PDFS = {"encrypted": pdf("a", password="b"), "no text": pdf(""), "damaged": b"%PDF-1.4 and no more"}


@pytest.mark.parametrize(("cause", "document"), BAD_PDFS.items(), ids=list(BAD_PDFS))
def test_an_unreadable_pdf_is_explained(cause: str, document: bytes) -> None:
    with pytest.raises(extraction.NoText, match=cause):
        extraction.pdf_text(document)


def test_a_long_pdf_says_where_it_was_cut(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(extraction, "MAX_PAGES", 2)
    text = extraction.pdf_text(pdf("One", "Two", "Three", password=""))
    assert text == "One\n\nTwo\n\n[Only the first 2 of 3 pages were read.]"


@pytest.mark.parametrize(("charset", "meta"), [("shift_jis", ""), (None, '<meta charset="Shift_JIS">')])
def test_the_charset_comes_from_the_header_or_the_page(charset: str | None, meta: str) -> None:
    page = f"<html><head>{meta}</head><body><p>営業時間</p></body></html>".encode("shift_jis")
    assert main_text(response(page, "text/html", charset)) == "営業時間"


def test_a_pdf_is_read_whatever_its_type_or_the_working_directory(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "pypdf.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert main_text(response(pdf("One", "Two"), "application/octet-stream")) == "One\n\nTwo"


def test_the_child_s_explanation_is_raised() -> None:
    with pytest.raises(Unreadable, match="encrypted"):
        main_text(response(BAD_PDFS["encrypted"], "application/pdf"))


def test_the_child_is_stopped_at_the_deadline() -> None:
    with pytest.raises(Unreadable, match="took more than"):
        main_text(response(b"<p>a</p>" * 50_000, "text/html"), seconds=0.01)
    assert main_text(response(b"<p>The next page</p>", "text/html")) == "The next page"


def readers() -> list[psutil.Process]:
    living = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in living if "skillhub.core.extraction" in child.cmdline()]


def test_a_child_is_used_again_and_replaced_if_it_died() -> None:
    main_text(response(b"<p>One</p>", "text/html"))
    before = readers()
    assert (main_text(response(b"<p>Two</p>", "text/html")), readers()) == ("Two", before)
    for child in before:
        child.kill()
        eventually(lambda child=child: child.status() == psutil.STATUS_ZOMBIE)
    assert main_text(response(b"<p>Three</p>", "text/html")) == "Three"


def test_pages_read_at_once_stay_apart_and_idle_children_end(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(extractors, "IDLE_SECONDS", 0.5)
    words = [f"Page {number}" for number in range(30)]
    with ThreadPoolExecutor(5) as threads:
        texts = threads.map(lambda word: main_text(response(f"<p>{word}</p>".encode(), "text/html")), words)
        assert list(texts) == words
    eventually(lambda: not extractors._idle)
    with extractors._lock:
        assert readers() == []


def test_heavy_libraries_are_not_imported_up_front() -> None:
    script = (
        "import sys, skillhub.core.readable, skillhub.core.live_markdown;"
        "sys.exit(bool({'trafilatura', 'pypdf', 'lxml', 'django', 'pygments.lexers.python', 'latex2mathml'}"
        " & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
