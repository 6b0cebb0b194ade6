"""Markdown as a flat list of blocks, which is how every document format wants it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from markdown_it.tree import SyntaxTreeNode as Node

from skillhub.core import markdown_parser
from skillhub.files.child import Refused

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)  # The only way to break a line in a table's cell.
_STYLES = {"strong": "bold", "em": "italic", "s": "struck"}


@dataclass(frozen=True)
class Span:
    text: str = ""
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str = ""


Spans = list[Span]


@dataclass(frozen=True)
class Heading:
    level: int
    spans: Spans


@dataclass(frozen=True)
class Item:
    """What makes a paragraph the start of an item in a list."""

    list_id: int
    first: int  # The number of the list's first item.
    number: int | None  # None for a bullet.

    @property
    def label(self) -> str:
        return "•" if self.number is None else f"{self.number}."


@dataclass(frozen=True)
class Paragraph:
    spans: Spans
    depth: int = 0  # How many lists it is in.
    quoted: bool = False
    item: Item | None = None


@dataclass(frozen=True)
class Code:
    text: str
    depth: int = 0


@dataclass(frozen=True)
class Table:
    rows: list[list[Spans]]  # The first is the header.
    alignments: list[str]  # Each left, center or right.

    def shares(self) -> list[float]:
        """Of the table's width, for each column: enough for its longest word, and more for longer text."""
        columns = [[plain(cell) for cell in column] for column in zip(*self.rows, strict=True)]
        words = [max((width(word) for cell in column for word in cell.split()), default=1) for column in columns]
        wants = [
            max(min(word, 24), min(max(map(width, column)), 40) * 0.7) + 3
            for word, column in zip(words, columns, strict=True)
        ]
        return [want / sum(wants) for want in wants]


class Rule:
    pass


Block = Heading | Paragraph | Code | Table | Rule


def writable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", markdown_parser.normalise(text))


def plain(spans: Spans) -> str:
    return "".join(span.text for span in spans)


def width(text: str) -> int:
    """In narrow characters."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def parse(content: str, title: str) -> list[Block]:
    """Every format shows the title itself, so a first heading that repeats it is left out."""
    blocks = list(_blocks(Node(markdown_parser.parse(writable(content), formulas=False)), Paragraph([])))
    repeats = blocks and isinstance(blocks[0], Heading) and plain(blocks[0].spans).casefold() == title.casefold()
    return blocks[1:] if repeats else blocks


def _blocks(parent: Node, place: Paragraph) -> Iterator[Block]:
    for node in parent.children:
        match node.type:
            case "heading":
                yield Heading(int(node.tag[1]), list(_spans(node, Span())))
            case "paragraph":
                yield replace(place, spans=list(_spans(node, Span())))
            case "definition" if not node.hidden:
                yield replace(
                    place, spans=[Span(f"[{node.meta['label']}] "), Span(node.meta["url"], link=node.meta["url"])]
                )
            case "fence" | "code_block":
                yield Code(node.content.rstrip("\n").expandtabs(4), place.depth)
            case "blockquote":
                yield from _blocks(node, replace(place, quoted=True))
            case "bullet_list" | "ordered_list":
                yield from _items(node, replace(place, depth=place.depth + 1))
            case "table":
                yield _table(node)
            case "hr":
                yield Rule()
            case "plain" | "overflow":
                raise Refused("The content has too many lines or parts for one document. Split it.")


def _items(node: Node, place: Paragraph) -> Iterator[Block]:
    first = int(node.attrs.get("start", 1))
    for number, child in enumerate(node.children, first):
        blocks = list(_blocks(child, place))
        if not (blocks and isinstance(blocks[0], Paragraph) and not blocks[0].item):
            blocks.insert(0, place)
        opening, *rest = blocks
        assert isinstance(opening, Paragraph)
        yield replace(opening, item=Item(id(node), first, number if node.type == "ordered_list" else None))
        yield from rest


def _table(node: Node) -> Table:
    rows, after = [row.children for part in node.children for row in part.children], node.next_sibling
    # The parser ends a table at its limit of cells, and makes a paragraph of the other rows.
    if after and after.type == "paragraph" and after.map and node.map and after.map[0] == node.map[1]:
        raise Refused(f"A table of this width can have {len(rows) - 1:,} rows at most. Split it.")
    alignments = [str(cell.attrs.get("style", "left")).removeprefix("text-align:") for cell in rows[0]]
    return Table([[list(_spans(cell, Span(bold=cell.type == "th"))) for cell in row] for row in rows], alignments)


def _spans(parent: Node, style: Span) -> Iterator[Span]:
    for node in parent.children:
        match node.type:
            case "softbreak" | "hardbreak":
                yield replace(style, text="\n")
            case "code_inline":
                yield replace(style, text=node.content, code=True)
            case "link":
                yield from _spans(node, replace(style, link=str(node.attrs["href"])))
            case "image":  # Nothing is fetched. It becomes a link.
                yield replace(style, text=node.content or str(node.attrs["src"]), link=str(node.attrs["src"]))
            case "strong" | "em" | "s":
                yield from _spans(node, replace(style, **{_STYLES[node.type]: True}))  # type: ignore[arg-type]
            case "inline":
                yield from _spans(node, style)
            case _ if node.content:
                yield replace(style, text=writable(_BREAK.sub("\n", node.content)))
