"""Parse untrusted Markdown into tokens, at a bounded cost and without losing text.

Whatever passes a limit becomes a `plain`, `plain_inline` or `overflow` token, which is shown as it was written.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, paragraph, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from skillhub.core import markdown_formulas
from skillhub.core.text import storable, with_unix_lines

MAX_LENGTH = 300_000
MAX_LINES = 20_000
MAX_BLOCK_TOKENS = 40_000
MAX_QUOTE_LOOKAHEAD = 100_000
MAX_CELLS = 10_000
MAX_DEPTH = 16
MAX_MARKS = 40_000
MAX_MARKS_IN_BLOCK = 5_000

_LINK = re.compile(r"https?://[^/\\?#\s]|mailto:\S", re.IGNORECASE | re.ASCII)
_SCHEME_BEFORE = re.compile(r"(?<![a-z0-9])https?$", re.IGNORECASE | re.ASCII)
# Brackets count only in pairs. Chinese and Japanese put no space after a link, so their punctuation ends it.
_URL_CHARACTER = r"""[^\s<>"`*\\|()\[\]\u2013-\u2026\u3000-\u303f\uff01-\uff20]"""
_URL_REST = re.compile(rf"://(?=[^\W_]|\[)(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\)|\[{_URL_CHARACTER}*+\])++")
_MARK = re.compile(r"[*_~`\[\]<&\\$]|://")


def normalise(text: str) -> str:
    """One kind of line end, and nothing that UTF-8 or a browser cannot carry."""
    return storable(with_unix_lines(text))


def is_safe_link(url: str) -> bool:
    return _LINK.match(url) is not None


def parse(text: str, *, formulas: bool = True) -> list[Token]:
    text = normalise(text)
    head = "\n".join(text[:MAX_LENGTH].split("\n", MAX_LINES)[:MAX_LINES])
    tokens = (_WITH_FORMULAS if formulas and markdown_formulas.may_have_one(head) else _PARSER).parse(head)
    if len(head) < len(text):
        tokens.append(Token("overflow", "", 0, content=text[len(head) :]))
    return tokens


def _limit_blocks(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    # A quotation reads ahead to the next blank line, however soon it turns out to end.
    if getLine(state, start).startswith(">"):
        blank = next((line for line in range(start, end) if state.isEmpty(line)), end)
        state.env["lookahead"] = state.env.get("lookahead", 0) + blank - start
    if len(state.tokens) > MAX_BLOCK_TOKENS or state.env.get("lookahead", 0) > MAX_QUOTE_LOOKAHEAD:
        token = state.push("plain", "", 0)
        token.content = state.getLines(start, end, 0, False)
        state.line = end
        return True
    # At its own nesting limit markdown-it throws the rest away, so stop short of that.
    return state.level >= MAX_DEPTH and paragraph(state, start, end, silent)


def _whole_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table whose last column keeps the surplus cells of a row, which GitHub's rule discards."""
    if not table(state, start, end, True):
        return False
    # Short rows are padded, so a wide header would make a few characters into thousands of cells.
    rows = MAX_CELLS // (getLine(state, start + 1).count("|") + 1)
    if silent or not rows:
        return bool(rows)
    first = len(state.tokens)
    table(state, start, min(end, start + 2 + rows), False)
    cells: list[Token] = []
    for token in state.tokens[first:]:
        if token.type == "inline":
            cells.append(token)
        elif token.type == "tr_close" and (lines := cells[-1].map):
            written = escapedSplit(getLine(state, lines[0]).strip().removeprefix("|"))
            if surplus := "|".join(written[len(cells) :]).rstrip("| "):
                cells[-1].content = f"{written[len(cells) - 1].lstrip()}|{surplus}"
            cells = []
    return True


def _bare_link(state: StateInline, silent: bool) -> bool:
    """Link "https://…", from its colon on. markdown-it-py 4.4's own rule crashes with linkify-it-py 3."""
    if silent or state.linkLevel or not state.src.startswith("://", state.pos):
        return False
    scheme = _SCHEME_BEFORE.search(state.pending[-6:])
    rest = scheme and _URL_REST.match(state.src, state.pos, state.posMax)
    if not scheme or not rest:
        return False
    written = rest[0].rstrip(".,:;!?'_~")
    state.pending = state.pending.removesuffix(scheme[0])
    state.push("link_open", "a", 1).attrs = {"href": state.md.normalizeLink(scheme[0] + written)}
    state.push("text", "", 0).content = scheme[0] + written
    state.push("link_close", "a", -1)
    state.pos += len(written)
    return True


def _limited_inline(state: StateCore) -> None:
    marks_left = MAX_MARKS
    for token in state.tokens:
        if token.type != "inline":
            continue
        marks = len(_MARK.findall(token.content))
        if marks > min(marks_left, MAX_MARKS_IN_BLOCK):
            token.children = [Token("plain_inline", "", 0, content=token.content)]
            continue
        marks_left -= marks
        token.children = state.md.inline.parse(token.content, state.md, state.env, [])
        for child in token.children:
            # The sanitiser's time grows with the square of the depth.
            if child.level >= MAX_DEPTH and child.tag in ("em", "strong", "s"):
                child.type, child.tag, child.nesting, child.content = "text", "", 0, child.markup


def _keep_unused_definitions(state: StateCore) -> None:
    """Models list their sources as `[1]: https://…`; with no link to use it, such a line would vanish."""
    if not state.env.get("references"):
        return
    used = {child.meta.get("label") for token in state.tokens for child in token.children or ()}
    for token in state.tokens:
        if token.type == "definition":
            token.hidden = token.meta["id"] in used
            used.discard(token.meta["id"])  # Only the first definition of a label counts.


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_safe_link(url)


def _build_parser(*, formulas: bool) -> MarkdownIt:
    options = {"maxNesting": MAX_DEPTH + 4, "inline_definitions": True, "store_labels": True}
    parser = _Parser("js-default", options)
    parser.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.before("table", "limit_blocks", _limit_blocks)
    parser.core.ruler.at("inline", _limited_inline)
    parser.core.ruler.push("keep_unused_definitions", _keep_unused_definitions)
    parser.inline.ruler.at("linkify", _bare_link)
    if formulas:
        markdown_formulas.add_rules(parser)
    # Rule lists are built on first use, which is not safe across threads.
    parser.parse("*a*")
    return parser


# Every rule is tried at every mark, so text that cannot hold a formula has a parser without those rules.
_PARSER, _WITH_FORMULAS = _build_parser(formulas=False), _build_parser(formulas=True)
