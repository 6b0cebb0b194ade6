"""The named gaps that stand where an HTTP tool's secrets stood, and how a value fills one."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from django.utils.translation import gettext as _

from skillhub.core.text import INVISIBLE
from skillhub.tools.address import IN_PATHS

MAX_VALUE = 4000
_MARK = re.compile("‹([^‹›]+)›")


@dataclass(frozen=True)
class Slot:
    id: str  # A digest of the origin and the place. Tools with the same id share one value.
    name: str  # One of a kind within its tool.
    place: str  # "header", "query" or "path".
    origin: str
    scheme: str = ""  # What stands before it in its header, such as "Bearer".

    @property
    def mark(self) -> str:
        return f"‹{self.name}›"

    @property
    def label(self) -> str:
        return f"{self.name} header" if self.place == "header" else f"{self.name} in the {self.place}"

    def checked(self, typed: str) -> str:
        """The value as it is stored. Raises ValueError with the cause."""
        value = typed.strip()
        if len(value) > MAX_VALUE:
            raise ValueError(_("The value is longer than %(limit)s characters.") % {"limit": f"{MAX_VALUE:,}"})
        if self.place == "header":
            value = self._for_header(value)
        if not value:
            raise ValueError(_("The value is empty."))
        if INVISIBLE.search(value) or re.search("[\n\t]", value):
            raise ValueError(_("The value holds a line break or an invisible character. Copy it again."))
        if self.place == "header" and not value.isascii():
            raise ValueError(_("The value goes in a header, so it must be plain ASCII."))
        if self.place == "path" and not value.strip("."):
            raise ValueError(_("The value is part of the path, so it cannot be only dots."))
        return value

    def _for_header(self, value: str) -> str:
        """People paste the whole line from a service's manual as often as the key alone."""
        scheme = rf"({self.scheme}(\s+|$))?" if self.scheme else ""
        value = re.sub(rf"^({re.escape(self.name)}:\s*)?{scheme}", "", value, flags=re.IGNORECASE)
        is_password = self.scheme == "Basic" and ":" in value and value.isprintable()
        return base64.b64encode(value.encode()).decode() if is_password else value

    def encoded(self, value: str) -> str:
        return value if self.place == "header" else quote(value, safe=IN_PATHS if self.place == "path" else "")


def filled(text: str, slots: Sequence[Slot], values: Mapping[str, str]) -> str:
    """An address or header lines, with each mark replaced. `values` is by the slots' ids."""
    named = {slot.name: slot for slot in slots}
    return _MARK.sub(lambda found: named[found[1]].encoded(values[named[found[1]].id]), text)


def label_in_words(label: str) -> str:
    """A slot's label is stored in English."""
    texts = {
        " header": _("%(name)s header"),
        " in the query": _("%(name)s in the query"),
        " in the path": _("%(name)s in the path"),
    }
    return next((text % {"name": label.removesuffix(end)} for end, text in texts.items() if label.endswith(end)), label)
