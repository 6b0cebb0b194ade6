"""Text stays as it was written. So does CSV: parsing it would mean guessing at separators, numbers and dates."""

import json
from collections.abc import Iterator

from skillhub.core.text import with_unix_lines
from skillhub.core.words import gettext
from skillhub.files.child import Refused
from skillhub.files.readers.base import Reading

MAX_NULS = 0.02  # A stray one does not make text binary.


def read(data: bytes, _: Reading) -> Iterator[str]:
    try:
        text = data.decode(json.detect_encoding(data))  # UTF-8, UTF-16 or UTF-32, with or without a mark.
    except UnicodeDecodeError:
        text = None
    if text is None or text.count("\0") > 1 + len(text) * MAX_NULS:
        raise Refused(
            gettext(
                "It is not UTF-8 text, a PDF, an Office document or a picture. If it is text, save it as UTF-8."
                ' In Excel, choose "CSV UTF-8" or .xlsx.'
            )
        )
    yield with_unix_lines(text.replace("\0", ""))
