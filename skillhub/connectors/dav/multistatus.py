"""The XML of WebDAV's requests and replies."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from skillhub.core.text import XML_CONTROLS

NAMESPACES = {
    "D": "DAV:",
    "C": "urn:ietf:params:xml:ns:caldav",
    "A": "urn:ietf:params:xml:ns:carddav",
    "S": "http://calendarserver.org/ns/",
}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())


@dataclass(frozen=True)
class Resource:
    href: str
    properties: Element  # Only those that it has.

    def all(self, path: str) -> list[Element]:
        return self.properties.findall(path, NAMESPACES)

    def text(self, path: str) -> str:
        return self.properties.findtext(path, "", NAMESPACES).strip()


def request(root: str, properties: str, rest: str = "") -> str:
    """`properties` are names with spaces between."""
    wanted = "".join(f"<{name}/>" for name in properties.split())
    return f'<?xml version="1.0" encoding="utf-8"?><{root} {_DECLARED}><D:prop>{wanted}</D:prop>{rest}</{root}>'


def read(body: bytes) -> Iterator[Resource]:
    """Raises ValueError for anything but a multistatus."""
    try:  # Servers pass controls on from a note, and one would make the whole reply unreadable.
        root = ElementTree.fromstring(body.translate(None, XML_CONTROLS), forbid_dtd=True)
    except (ParseError, LookupError):
        raise ValueError from None
    if root.tag != "{DAV:}multistatus":
        raise ValueError
    for response in root.iterfind("{DAV:}response"):
        if " 507" in response.findtext("{DAV:}status", ""):  # The server cut the list short.
            raise ValueError
        properties = Element("prop")
        for group in response.iterfind("{DAV:}propstat"):
            if " 200" in group.findtext("{DAV:}status", ""):
                properties.extend(group.findall("{DAV:}prop/*"))
        yield Resource(response.findtext("{DAV:}href", "").strip(), properties)
