import time
from collections.abc import Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from skillhub.core.text import with_unix_lines
from skillhub.core.words import gettext
from skillhub.files.child import Refused
from skillhub.files.readers import ocr
from skillhub.files.readers.base import NeedsOcr, Reading

MAX_PAGES = 2000
MAX_OCR_PAGES = 50
STAMP_LENGTH = 200  # Scanners put a little real text on a page, such as their own name.


def read(data: bytes, reading: Reading) -> Iterator[str]:
    document, scanned, unread = _opened(data), 0, 0
    if len(document) > MAX_PAGES:
        reading.notices.append(
            gettext("Only the first %(limit)s of %(count)s pages were read.")
            % {"limit": f"{MAX_PAGES:,}", "count": f"{len(document):,}"}
        )
    for number in range(min(len(document), MAX_PAGES)):
        page = _page(document, number)
        # PDFium puts U+FFFE where a word was hyphenated at the end of a line.
        text = with_unix_lines(page.get_textpage().get_text_range()).replace("\ufffe", "-").strip()
        if _is_scan(page, text):
            if reading.ocr_until is None:
                raise NeedsOcr
            if scanned < MAX_OCR_PAGES and time.monotonic() < reading.ocr_until:
                scanned, text = scanned + 1, _with_ocr(page, text)
            else:
                unread, text = unread + 1, f"{text}\n[This scanned page was not read.]".strip()
        page.close()
        yield f"[Page {number + 1}]\n{text}\n"
    if scanned:
        reading.notices.append(
            gettext("Scanned pages were read by OCR, which makes mistakes (%(scanned)s).") % {"scanned": scanned}
        )
    if unread:
        reading.notices.append(
            gettext("Later scanned pages were not read (%(unread)s). Split the PDF to have them read.")
            % {"unread": unread}
        )


def _opened(data: bytes) -> Any:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Refused(gettext("It is protected by a password. Save or print a copy without one.")) from None
        raise
    document.init_forms()
    return document


def _page(document: Any, number: int) -> Any:
    """What was typed into a form is not part of a page's text until the page is flattened and loaded again."""
    if document.formenv:
        page = document[number]
        page.flatten()
        page.close()
    return document[number]


def _is_scan(page: Any, text: str) -> bool:
    if not text:
        return any(True for _ in page.get_objects())
    if len(text) > STAMP_LENGTH:
        return False
    bounds = (picture.get_bounds() for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > page.get_width() * page.get_height() / 2)


def _with_ocr(page: Any, text: str) -> str:
    lines = ocr.lines(page.render(scale=ocr.MAX_SIDE / max(page.get_size())).to_pil())
    known = "".join(text.split())
    return "\n".join([text, *(line for line in lines if "".join(line.split()) not in known)]).strip()
