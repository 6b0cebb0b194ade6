from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from skillhub.core.words import gettext

MAX_CHARACTERS = 2_000_000


class NeedsOcr(Exception):
    """Raised if `ocr_until` is not set. Such files wait in a queue of their own, so that they hold up no others."""


@dataclass
class Reading:
    """One file's turn. A reader yields its text, and notes here whatever else it finds."""

    ocr_until: float | None = None  # On the monotonic clock. No further page is begun after that.
    notices: list[str] = field(default_factory=list)
    image_type: str = ""
    image: bytes = b""
    thumbnail: bytes = b""

    def gather(self, parts: Iterable[str]) -> str:
        kept, size = [], 0
        for part in parts:
            kept.append(part)
            if (size := size + len(part) + 1) > MAX_CHARACTERS + 1:
                self.notices.append(
                    gettext("Only the first %(limit)s characters were read.") % {"limit": f"{MAX_CHARACTERS:,}"}
                )
                break
        return "\n".join(kept)[:MAX_CHARACTERS]

    def skipped_pictures(self, count: int) -> None:
        if count:
            self.notices.append(gettext("Pictures and diagrams were not read (%(count)s).") % {"count": count})


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join("<br>".join(cell.strip().replace("|", "\\|").splitlines()) for cell in cells) + " |"


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    for number, row in enumerate(rows):
        yield table_row(row)
        if number == 0:
            yield table_row("---" for _ in row)
    yield ""
