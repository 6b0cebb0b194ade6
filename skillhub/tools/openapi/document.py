"""A parsed OpenAPI document: its version and its references."""

import textwrap
from typing import Any
from urllib.parse import unquote

from django.utils.translation import gettext as _

from skillhub.core.text import storable_line
from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_text

# References let a small document stand for a huge one. GitHub's, with 1,200 operations, takes about 55,000 steps.
MAX_STEPS = 600_000


class Unsupported(Exception):
    """Why one operation cannot become a tool."""


def shortened(value: Any, limit: int) -> str:
    """One line of a document's own text, fit to store."""
    text = storable_line(as_text(value)[: 4 * limit])
    return text if len(text) <= limit else textwrap.wrap(text[: limit + 1], limit - 1)[0] + "…"


class Document:
    """Raises ValueError with the cause."""

    def __init__(self, root: Any, address: str = "") -> None:
        self.root, self.address, self._steps = as_dict(root), address, 0
        version = self.root.get("openapi", self.root.get("swagger"))
        if not isinstance(version, str | int | float):
            raise ValueError(_('This is not an OpenAPI document: it has no "openapi" or "swagger" field at the top.'))
        if str(version).partition(".")[0] not in ("2", "3"):
            raise ValueError(
                _("Version %(version)s cannot be read. Swagger 2 and OpenAPI 3 can.")
                % {"version": shortened(str(version), 20)}
            )
        self.is_swagger = str(version).startswith("2")

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise ValueError(_("The document is too complex: its references multiply beyond what can be read."))

    def resolved(self, node: Any) -> Json:
        """The node with its `$ref` followed. What stands beside a `$ref` wins, as a description does in 3.1."""
        found, seen = as_dict(node), set()
        while isinstance(reference := found.get("$ref"), str):
            if reference in seen:
                raise Unsupported(
                    _("The reference %(reference)s leads only to itself.") % {"reference": shortened(reference, 100)}
                )
            seen.add(reference)
            found = self.target(reference) | {key: value for key, value in found.items() if key != "$ref"}
            self.spend(1 + len(found) // 10)
        return found

    def target(self, reference: str) -> Json:
        self.spend(1 + len(reference) // 100)
        if not reference.startswith("#/"):
            raise Unsupported(
                _("It refers to %(reference)s, outside this file. Bundle the files first.")
                % {"reference": shortened(reference, 100)}
            )
        node: Any = self.root
        for step in reference.split("/")[1:]:
            step = unquote(step).replace("~1", "/").replace("~0", "~")
            try:
                node = node[int(step) if isinstance(node, list) else step]
            except (LookupError, TypeError, ValueError):
                raise Unsupported(
                    _("It refers to %(reference)s, which the document lacks.")
                    % {"reference": shortened(reference, 100)}
                ) from None
        return as_dict(node)
