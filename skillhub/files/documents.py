"""Makes a document from Markdown."""

from base64 import b64decode
from typing import Literal

from skillhub.core.text import storable, with_unix_lines
from skillhub.files import child
from skillhub.files.errors import WorkspaceError

Format = Literal["pdf", "docx", "pptx", "xlsx", "md"]
MAX_CONTENT = 200_000
MEMORY = 2**30


def generate(kind: Format, title: str, content: str, *, seconds: float) -> bytes:
    if kind == "md":
        text = with_unix_lines(storable(content)).strip("\n")
        return (f"{text}\n" if text.startswith("# ") else f"# {' '.join(storable(title).split())}\n\n{text}\n").encode()
    job = {"format": kind, "title": title, "content": content}
    try:
        return b64decode(child.run("skillhub.files.writers", job, seconds=seconds, memory=MEMORY)["data"])
    except child.Refused as error:
        raise WorkspaceError(f"The document was not made. {error}") from None
