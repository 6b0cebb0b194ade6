"""The child process of `readable`: for each job, JSON and a document in, `{text}` or `{error}` out."""

import json
import math
import resource
import signal
from contextlib import suppress
from io import BytesIO
from multiprocessing.connection import Connection
from typing import Any
from urllib.parse import urljoin

MAX_MEMORY = 1024**3
MAX_NOTICE = 300
MAX_PAGES = 200
MAX_CHARACTERS = 500_000
MIN_INDEX_ARTICLES, MAX_TEASER = 2, 1500
_HEADLINE_LINK = ".//a[@href][(ancestor::* | descendant::*)[self::h1 or self::h2 or self::h3 or self::h4]]"


class NoText(Exception):
    pass


def page_text(page: str | bytes, url: str) -> str:
    import trafilatura
    from trafilatura.utils import decode_file

    source = decode_file(page)
    # trafilatura takes a bare fragment for something other than HTML.
    tree = trafilatura.load_html(source if "<html" in source[:50].lower() else f"<html>{source}")
    if tree is None:
        raise NoText("The page holds no readable HTML.")
    title = " ".join((tree.findtext(".//head/title") or "").split())
    # A short one only asks for JavaScript. A long one is the page's content, as on some forums.
    for notice in tree.xpath(f"//noscript[string-length(normalize-space()) < {MAX_NOTICE}]"):
        notice.drop_tree()
    text = _index_text(tree, url) or trafilatura.extract(
        tree, url=url, output_format="markdown", include_links=True, include_comments=False
    )
    if not text or not text.strip():
        raise NoText("The page has no readable text. It may need JavaScript to show its content.")
    if not title or text.partition("\n")[0].lstrip("# ") == title:
        return text
    return f"# {title}\n\n{text}"


def _index_text(tree: Any, url: str) -> str:
    """A list of articles, each with its link. trafilatura would keep only the first headline."""
    articles = tree.xpath("//article[not(ancestor::article or ancestor::aside or ancestor::nav or ancestor::footer)]")
    linked = [(each, links[0]) for each in articles if (links := each.xpath(_HEADLINE_LINK))]
    whole = sum(len(_words(each)) for each in tree.xpath("//p"))
    teasers = sum(len(_words(each)) for article, _ in linked for each in article.xpath(".//p"))
    if (
        len(linked) < MIN_INDEX_ARTICLES
        or teasers < whole * 0.7
        or any(len(_words(each)) > MAX_TEASER for each in articles)
    ):
        return ""  # An article, with others beside it.
    entries = []
    for article, link in linked:
        headline = _words(link)
        rest = _words(article).replace(headline, "", 1).strip()
        entries.append(f"## [{headline}]({urljoin(url, link.get('href'))})\n\n{rest}")
    return "\n\n".join(entries)


def _words(element: Any) -> str:
    return " ".join(" ".join(element.xpath(".//text()[not(ancestor::script or ancestor::style)]")).split())


def pdf_text(document: bytes) -> str:
    import pypdf
    from pypdf.errors import FileNotDecryptedError, PyPdfError

    texts: list[str] = []
    try:
        pages = pypdf.PdfReader(BytesIO(document)).pages
        for page in pages[:MAX_PAGES]:
            texts.append(page.extract_text().strip())
            if sum(map(len, texts)) > MAX_CHARACTERS:
                break
    except FileNotDecryptedError:
        raise NoText("The PDF is encrypted and needs a password.") from None
    except PyPdfError:
        raise NoText("The PDF is damaged or too complex to read.") from None
    if not any(texts):
        raise NoText("The PDF has no text. It may hold only scanned images.")
    if len(texts) < len(pages):
        texts.append(f"[Only the first {len(texts)} of {len(pages)} pages were read.]")
    return "\n\n".join(filter(None, texts))


def _answer(job: dict[str, Any], document: bytes) -> dict[str, str]:
    try:
        if job["kind"] == "PDF":
            return {"text": pdf_text(document)}
        return {"text": page_text(document.decode() if job["is_text"] else document, job["url"])}
    except NoText as error:
        return {"error": str(error)}


def main() -> None:
    for name, limit in {resource.RLIMIT_AS: MAX_MEMORY, resource.RLIMIT_CORE: 0}.items():
        with suppress(ValueError, OSError):  # macOS refuses a memory limit.
            resource.setrlimit(name, (limit, limit))
    with Connection(0) as parent, suppress(EOFError):
        while True:
            job = json.loads(parent.recv_bytes())
            signal.alarm(math.ceil(job["seconds"]) + 1)  # Ends this process even if its parent is killed first.
            parent.send_bytes(json.dumps(_answer(job, parent.recv_bytes())).encode())
            signal.alarm(0)


if __name__ == "__main__":
    main()
