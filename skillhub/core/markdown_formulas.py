"""The parser's rules for formulas. A `formula` token holds the LaTeX, and in `markup` all that was written."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import getLine
from markdown_it.rules_inline import StateInline

from skillhub.core.mathml import MAX_LENGTH

_CLOSERS = {"$$": "$$", "\\[": "\\]", "\\(": "\\)"}
_BLOCK_OPENERS = "$$", "\\["
_DOLLARS = re.compile(r"(?<![a-zA-Z0-9$])(\$\$?)((?:\\.|[^$`\\])++)\1(?![a-zA-Z0-9${])", re.DOTALL)
_SIGN = re.compile(r"[\\^_=+<>]")
_COMMAND = re.compile(r"\\[a-zA-Z]|\^|_\{")
_WORDS = re.compile(r"[a-zA-Z]{2}\s|\s[a-zA-Z]{2}|\*\*|[\u3000-\u9fff\uff00-\uffef]")
# What lies between two signs of money, as in "($) or ($$)".
_BETWEEN_PRICES = re.compile(r"""\A[)\],.;:/*"'”’]|[(/]\Z""")


def may_have_one(text: str) -> bool:
    return "$" in text or ("\\" in text and ("\\(" in text or "\\[" in text))


def add_rules(parser: MarkdownIt) -> None:
    parser.block.ruler.before("fence", "formula", _over_lines, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.inline.ruler.before("escape", "formula", _in_text)


def _in_text(state: StateInline, silent: bool) -> bool:
    source, start = state.src, state.pos
    end = min(state.posMax, start + MAX_LENGTH + 4)
    if source[start] == "$":
        if not (found := _DOLLARS.match(source, start, end)) or _may_be_money(found[1], found[2]):
            return False
        opener, latex = found[1], found[2]
    elif (opener := source[start : start + 2]) in _CLOSERS:
        latex, closer, _ = source[start + 2 : end].partition(_CLOSERS[opener])
        # In Markdown, "\[1\]" is also how to write "[1]".
        if not closer or (opener == "\\[" and not _SIGN.search(latex) and not latex[:1].isspace()):
            return False
    else:
        return False
    is_block = opener in _BLOCK_OPENERS
    state.pos += len(latex) + 2 * len(opener)
    state.pos += is_block and source.startswith("\n", state.pos)  # It ends its line by itself.
    if not silent:
        token = state.push("formula", "", 0)
        token.content, token.markup, token.block = latex, source[start : state.pos], is_block
    return True


def _may_be_money(opener: str, between: str) -> bool:
    if "\n" in between:
        return opener == "$" or not (between[0] == "\n" or _SIGN.search(between))
    if opener == "$" and between != between.strip():
        return not (between[0] == between[-1] == " " and _COMMAND.search(between))
    return bool(_BETWEEN_PRICES.search(between.strip()) or (_WORDS.search(between) and not _SIGN.search(between)))


def _over_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Its lines may begin like lists or underlines. So, as an open fence does, it holds them before it is closed."""
    first = getLine(state, start)
    opener, rest = first[:2], first[2:]
    if opener not in _BLOCK_OPENERS or (closer := _CLOSERS[opener]) in rest or state.is_code_block(start):
        return False
    if rest.strip() and not _SIGN.search(rest):
        return False
    if silent:  # These may be the signs that close a formula which began within the paragraph.
        return opener != "$$" or state.src.count("$$", state.bMarks[state.line], state.bMarks[start]) % 2 == 0
    lines = [rest]
    for line in range(start + 1, end):
        if closer in lines[-1] or state.isEmpty(line) or state.sCount[line] < state.blkIndent:
            break
        lines.append(getLine(state, line))
    state.line = start + len(lines)
    written = opener + "\n".join(lines).rstrip()
    is_whole = closer in lines[-1] and len(written) <= MAX_LENGTH
    state.push("paragraph_open", "p", 1).map = [start, state.line]
    state.push("inline" if is_whole else "plain_inline", "", 0).content = written
    state.push("paragraph_close", "p", -1)
    return True
