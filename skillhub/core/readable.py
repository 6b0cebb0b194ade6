"""The text of an HTTP reply, fit for a prompt and for the database."""

import codecs
import re

from skillhub.core import extractors
from skillhub.core.guarded import Response

_HTML = frozenset({"text/html", "application/xhtml+xml"})
_UNLABELLED = frozenset({"", "application/octet-stream", "binary/octet-stream"})
_TEXT = re.compile(r"text/.*|application/.*(json|jsonl|xml|yaml|toml|script|sql|graphql|csv|urlencoded|x-sh)|.*\+xml")
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,40}/[\w.+-]{1,80}", re.ASCII)
_HTML_START = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)
_CONTROL = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SAMPLE = 4096
# On the web these labels mean larger sets (the WHATWG Encoding Standard). Python's iso-8859-1 has no € or curly quotes.
_ON_THE_WEB = {"iso8859-1": "cp1252", "ascii": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}


class Unreadable(Exception):
    """The message names the type of the reply or the cause."""


def plain_text(response: Response) -> str:
    """The body as it was written: JSON, text, XML or the source of a page."""
    if not response.body:
        return ""
    media_type = _media_type(response)
    if media_type not in _UNLABELLED and not _TEXT.fullmatch(media_type):
        raise _not_text(media_type)
    try:
        codec = codecs.lookup(response.charset or "utf-8").name
        text = response.body.decode(_ON_THE_WEB.get(codec, codec), errors="replace")
    except (LookupError, ValueError):
        raise Unreadable("The reply names a character set that is not known.") from None
    # A stray NUL does not make text binary. In compressed data about one byte in ten is a control character.
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(3, len(sample) // 25):
        raise _not_text(media_type)
    if text.count("\ufffd") > response.body.count("\ufffd".encode()) + response.truncated:
        text = f"[Some bytes are not valid {response.charset or 'utf-8'}, and are shown as \ufffd.]\n{text}"
    return _storable(text)


def main_text(response: Response, seconds: float = 15) -> str:
    """As `plain_text`, but a page gives its title and main text as Markdown, and a PDF gives its text."""
    media_type = _media_type(response)
    if response.body and media_type == "application/pdf":
        if response.truncated:
            raise Unreadable("The PDF is too large to read.")
        return _extract("PDF", response.body, response.url, seconds)
    source = plain_text(response)
    if media_type not in _HTML or not source.strip():
        return source
    # With no charset in the header the library gets the bytes, since the page may name its own.
    page = source if response.charset else response.body
    return _extract("page", page, response.url, seconds)


def _media_type(response: Response) -> str:
    """Download links often give a vague type, or a wrong one."""
    if response.body.startswith(b"%PDF-"):
        return "application/pdf"
    media_type = response.media_type if _MEDIA_TYPE.fullmatch(response.media_type) else ""
    return "text/html" if media_type in _UNLABELLED and _HTML_START.match(response.body) else media_type


def _not_text(media_type: str) -> Unreadable:
    return Unreadable(f"The reply is binary data ({media_type or 'of no stated type'}), which cannot be read as text.")


def _storable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text.replace("\0", "")).removeprefix("\ufeff")


def _extract(kind: str, content: str | bytes, url: str, seconds: float) -> str:
    job = {"kind": kind, "url": url, "is_text": isinstance(content, str)}
    try:
        result = extractors.run(job, content.encode() if isinstance(content, str) else content, seconds)
    except TimeoutError:
        raise Unreadable(f"Reading the {kind} took more than {seconds:.3g} seconds.") from None
    except ChildProcessError:
        raise Unreadable(f"The {kind} is damaged or too complex to read.") from None
    if "error" in result:
        raise Unreadable(result["error"])
    return _storable(result["text"])
