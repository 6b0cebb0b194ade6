"""Walks the XML itself: python-docx leaves out tracked insertions, form fields, text boxes and footnotes."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from docx.opc.package import OpcPackage
from docx.oxml import parse_xml

from skillhub.files.readers.base import Reading, table
from skillhub.files.readers.word_lists import Numbering, W, value_of

_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Settings, deleted text, and the second copy of a drawing that is there for old programs.
_SILENT = frozenset({"pPr", "rPr", "sdtPr", "del", "moveFrom", "Fallback"})
_MARGINS = {"header": "Header", "footer": "Footer"}
_NOTES = {"footnotes": "footnote", "endnotes": "endnote", "comments": "comment"}


def read(data: bytes, reading: Reading) -> Iterator[str]:
    main = OpcPackage.open(BytesIO(data)).main_document_part
    parts = [(each.reltype.rpartition("/")[2], each.target_part) for each in main.rels.values() if not each.is_external]
    trees = {kind: parse_xml(part.blob) for kind, part in parts if kind in ("styles", "numbering")}
    styles = {style.get(f"{W}styleId"): style for style in trees.get("styles", ())}
    numbering, body = Numbering(trees.get("numbering", ())), parse_xml(main.blob)
    yield from _Text(main, styles, numbering).blocks(body)
    for kind, part in parts:
        text = _Text(part, styles, numbering)
        if kind in _MARGINS and (words := text.joined(parse_xml(part.blob))):
            yield f"[{_MARGINS[kind]}] {words}"
        for note in parse_xml(part.blob) if kind in _NOTES else ():
            if words := text.joined(note):
                yield f"[{_NOTES[kind]} {note.get(f'{W}id')}] {words}"
    reading.skipped_pictures(sum(kind in ("image", "chart", "diagramData") for kind, _ in parts))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _within(element: Any, *names: str) -> Iterator[Any]:
    """The outermost elements of these names, through any wrappers."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in _SILENT:
            yield from _within(child, *names)


class _Text:
    def __init__(self, part: Any, styles: dict[str, Any], numbering: Numbering) -> None:
        self._part, self._styles, self._numbering = part, styles, numbering

    def joined(self, element: Any) -> str:
        return "\n".join(self.blocks(element)).strip()

    def blocks(self, element: Any) -> Iterator[str]:
        for block in _within(element, "p", "tbl"):
            if _name(block) == "tbl":
                yield from table([list(self._cells(row)) for row in _within(block, "tr")])
            elif words := self._inline(block).strip():
                yield self._prefix(block) + words

    def _cells(self, row: Any) -> Iterator[str]:
        yield from [""] * int(value_of(row, "trPr/gridBefore") or 0)
        for cell in _within(row, "tc"):
            yield self.joined(cell)
            yield from [""] * (int(value_of(cell, "tcPr/gridSpan") or 1) - 1)

    def _prefix(self, paragraph: Any) -> str:
        style = self._styles.get(value_of(paragraph, "pPr/pStyle"))
        # A style's name is English in the file, whatever language Word shows it in.
        kind, _, level = value_of(style, "name").lower().partition(" ")
        hashes = int(level) if kind == "heading" and level.isdecimal() else int(kind == "title")
        list_id, depth = (
            value_of(paragraph, each) or value_of(style, each) for each in ("pPr/numPr/numId", "pPr/numPr/ilvl")
        )
        label = self._numbering.next_label(list_id, int(depth or 0))
        return f"{'#' * hashes} {label.lstrip()}" if hashes else label

    def _inline(self, element: Any) -> str:
        return "".join(self._piece(child) for child in element if _name(child) not in _SILENT)

    def _piece(self, element: Any) -> str:
        match name := _name(element):
            case "t":
                return element.text or ""
            case "txbxContent":
                return f"\n{self.joined(element)}\n"
            case "footnoteReference" | "endnoteReference" | "commentReference":
                return f"[{name.removesuffix('Reference')} {element.get(f'{W}id')}]"
            case "hyperlink" if link := self._part.rels.get(element.rId):
                return f"[{self._inline(element)}]({link.target_ref})"
        return _SIGNS.get(name) or self._inline(element)
