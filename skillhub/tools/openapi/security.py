"""A document's security schemes, as keys that the user types once."""

import base64
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from skillhub.engine.schema import Json
from skillhub.providers.values import as_dict, as_list, as_text
from skillhub.tools import address
from skillhub.tools.openapi.document import Document, Unsupported, shortened

MAX_SCHEMES = 20


@dataclass(frozen=True)
class Scheme:
    id: str
    kind: str  # header, query, cookie, bearer, basic or oauth.
    name: str = "Authorization"
    description: str = ""

    @property
    def position(self) -> tuple[str, str]:
        return self.kind if self.kind in ("query", "cookie") else "header", self.name.lower()

    @property
    def hint(self) -> str:
        return {
            "bearer": _("A token, sent as Authorization: Bearer."),
            "oauth": _("An access token that you already have. Skillhub cannot renew it."),
            "basic": _("Type user:password."),
        }.get(
            self.kind, _("Sent exactly as typed, in the %(kind)s as %(name)s.") % {"kind": self.kind, "name": self.name}
        )

    def line(self, key: str) -> str:
        """As a tool's secret headers are written."""
        if self.kind == "basic":
            return f"Authorization: Basic {base64.b64encode((key if ':' in key else f'{key}:').encode()).decode()}"
        if self.kind in ("bearer", "oauth"):
            return f"Authorization: Bearer {key[7:] if key.lower().startswith('bearer ') else key}"
        forms = {"header": "{}: {}", "query": "?{}={}", "cookie": "Cookie: {}={}"}
        return forms[self.kind].format(self.name, key)


def schemes_of(document: Document) -> dict[str, Scheme]:
    """Those that a fixed key can satisfy."""
    root = document.root
    declared = root.get("securityDefinitions") or as_dict(root.get("components")).get("securitySchemes")
    schemes = {}
    for scheme_id, node in list(as_dict(declared).items())[:MAX_SCHEMES]:
        try:
            schemes[scheme_id] = _scheme(shortened(scheme_id, 100), document.resolved(node))
        except Unsupported:
            continue
    return schemes


def _scheme(scheme_id: str, node: Json) -> Scheme:
    kind = as_text(node.get("scheme") if node.get("type") == "http" else node.get("type")).lower()
    description, name = shortened(node.get("description"), 200), as_text(node.get("name"))
    if kind == "apikey" and node.get("in") in ("header", "query", "cookie") and address.HEADER_NAME.fullmatch(name):
        return Scheme(scheme_id, node["in"], name[:100], description)
    if kind not in ("basic", "bearer", "oauth2", "openidconnect"):
        raise Unsupported
    return Scheme(scheme_id, kind if kind in ("basic", "bearer") else "oauth", description=description)


def ways_in(requirements: Any, schemes: dict[str, Scheme]) -> list[list[Scheme]]:
    """Each way is a set of keys that go together. An empty one means that no key is needed."""
    ways = [as_dict(each) for each in as_list(requirements)[:MAX_SCHEMES]]
    usable = [[schemes[name] for name in way] for way in ways if all(name in schemes for name in way)]
    if ways and not usable:
        names = shortened(", ".join(name for way in ways for name in list(way)[:MAX_SCHEMES]), 100)
        raise Unsupported(
            _("Its sign-in (%(names)s) is not a key, a token or a password that Skillhub can send.") % {"names": names}
        )
    return sorted(usable, key=lambda way: not way)
