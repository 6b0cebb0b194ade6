"""Render an answer while it streams, at a total cost in proportion to its length."""

import re
from typing import NamedTuple

from markdown_it.token import Token

from skillhub.core.markdown import TASK_MARKS, to_html
from skillhub.core.markdown_parser import normalise, parse

# Unfinished text up to this length is rendered whenever its markup may have changed.
SHORT = 2_000
# Longer text waits until it is paid for: each character fed pays for rendering this many.
CREDIT_PER_CHARACTER = 8

_MARKUP = re.compile(r"[\n\t*_~`\[\]<>&\\|#$]")
_UNDECIDED_LINE = re.compile(r"[\s\d>+*#=|:_~`.)-]*")
_NEW_BLOCK = re.compile(r"\n(?:\n(?:[^\W\d]|\*\*)|#+ |```)")
_LOOK_BACK = 24


class Update(NamedTuple):
    """What the browser does, in this order."""

    done: str  # HTML to append to the finished part.
    tail: str | None  # HTML that replaces the unfinished part; None leaves it alone.
    text: str  # Plain text to append inside the last element of the unfinished part.


class LiveMarkdown:
    def __init__(self) -> None:
        self.length = 0
        self._pieces: list[str] = []  # The source of the unfinished part.
        self._size = 0
        self._credit = 0
        self._recent = ""  # The last few characters, for patterns that span two pieces.
        self._after_return = False
        self._has_tail = False
        self._fence = ""  # The marker of the open fence that the tail ends in.
        self._in_words = False  # The tail ends in text that more words simply extend.
        self._in_link = False
        self._in_long_list = False
        self._gap = ""  # White space at the end of the source, which rendering dropped.

    def feed(self, text: str) -> Update:
        self.length += len(text)
        if not text:
            return Update("", None, "")
        piece = normalise(text.removeprefix("\n") if self._after_return else text)
        self._after_return = text.endswith("\r")
        self._pieces.append(piece)
        self._size += len(piece)
        self._credit += CREDIT_PER_CHARACTER * len(piece)
        recent = self._recent + piece
        self._recent = recent[-_LOOK_BACK:]

        if not self._has_tail:
            return self._render() if piece.strip(" \t\n") else Update("", None, "")
        if self._in_words and self._is_only_words(piece, recent):
            return Update("", None, piece)
        if self._should_render(piece, recent):
            return self._render()
        gap, self._gap, self._in_words = self._gap, "", False
        return Update("", None, gap + piece)

    def _is_only_words(self, piece: str, recent: str) -> bool:
        return not (_MARKUP.search(piece) or "://" in recent[-len(piece) - 2 :] or (self._in_link and ")" in piece))

    def _should_render(self, piece: str, recent: str) -> bool:
        # Half of the credit is held back, so that the end of a long block is shown at once.
        can_spare = self._credit >= 2 * self._size
        can_pay = self._credit >= self._size
        if not self._fence:
            return self._size <= SHORT or can_spare or (can_pay and _ends_within(_NEW_BLOCK, recent, piece))
        if self._size <= SHORT and self._fence[0] in piece and self._fence[:3] in recent:
            return True
        # Code is right as plain text; rendering it only adds colour.
        return "\n" in piece and (can_spare or (can_pay and _ends_within(_closing(self._fence), recent, piece)))

    def _render(self) -> Update:
        source = "".join(self._pieces)
        lines = source.split("\n")
        tokens = parse(source)
        # A long list is finished item by item. It shows as several lists until the answer ends.
        by_item = self._in_long_list or len(source) > SHORT
        first_token, first_line = _unfinished_start(tokens, lines, by_item)
        if first_token:
            self._in_long_list = first_token < len(tokens) and tokens[first_token].type == "list_item_open"
        done, tail = _split(tokens, first_token)
        rest = "\n".join(lines[first_line:])

        self._pieces, self._size = [rest], len(rest)
        if self._fence or len(source) > SHORT:
            self._credit = max(self._credit - len(source), 0)
        if done:  # Savings from earlier blocks must not be spent in one burst on a later one.
            self._credit = min(self._credit, CREDIT_PER_CHARACTER * len(rest))
        self._has_tail = bool(tail)
        self._fence = _open_fence(tail, lines)
        self._in_words = _ends_in_words(tail, lines[-1])
        self._in_link = "](" in rest
        self._gap = text = ""
        if self._fence:
            # The line being written goes as text, or what follows would land inside its last coloured span.
            code, line_end, text = tail[-1].content.rpartition("\n")
            tail[-1].content = code + line_end
            if lines[-1].isspace():  # The parser leaves out a last line that is only an indent so far.
                text = lines[-1]
        elif self._in_words:
            text = rest[len(rest.rstrip()) :]
        else:
            self._gap = rest[len(rest.rstrip()) :]
        return Update(to_html(done), to_html(tail), text)


def _unfinished_start(tokens: list[Token], lines: list[str], by_item: bool) -> tuple[int, int]:
    """The first token and the first line that more text could still change."""
    last_line = len(lines) - 1
    if not tokens or (_is_closed_fence(tokens[-1], lines) and (tokens[-1].map or [0, 0])[1] <= last_line):
        return len(tokens), last_line
    for index in range(len(tokens) - 1, 0, -1):
        token = tokens[index]
        starts_block = token.level == 0 or (by_item and token.level == 1 and token.type == "list_item_open")
        if not starts_block or not token.map or tokens[index - 1].nesting > 0:
            continue
        line = token.map[0]
        # Half a line can still join the block before: "#" may become "#hashtag", and "2" the item "2. Two".
        if line + (token.type == "table_open") < last_line:
            return index, line
        if not lines[line - 1].strip(" \t") and not _UNDECIDED_LINE.fullmatch(lines[line]):
            return index, line
    return 0, 0


def _split(tokens: list[Token], index: int) -> tuple[list[Token], list[Token]]:
    done, tail = tokens[:index], tokens[index:]
    if tail and tail[0].type == "list_item_open":
        opening = next(token for token in reversed(done) if token.level == 0)
        done.append(Token("list_close", opening.tag, -1))
        tail.insert(0, opening.copy(attrs={"start": int(tail[0].info)} if tail[0].info else {}))
    return done, tail


def _closing(marker: str) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,3}}{marker}+[ \t]*\n")


def _ends_within(pattern: re.Pattern[str], recent: str, piece: str) -> bool:
    return any(match.end() > len(recent) - len(piece) for match in pattern.finditer(recent))


def _is_closed_fence(token: Token, lines: list[str]) -> bool:
    if token.type != "fence" or not token.map or token.map[1] - token.map[0] < 2:
        return False
    return _closing(token.markup).match(f"\n{lines[token.map[1] - 1]}\n") is not None


def _open_fence(tail: list[Token], lines: list[str]) -> str:
    """The marker of a last, top-level fence whose first line is complete and which is not yet closed."""
    if not tail or tail[-1].type != "fence" or not tail[-1].map or _is_closed_fence(tail[-1], lines):
        return ""
    return tail[-1].markup if tail[-1].map[0] < len(lines) - 1 else ""


def _ends_in_words(tail: list[Token], line: str) -> bool:
    last = next((token for token in reversed(tail) if token.nesting >= 0), None)
    if last is None or not last.children or last.children[-1].type != "text" or _UNDECIDED_LINE.fullmatch(line):
        return False
    # What follows an unfinished word can change its meaning, as in "&am", "https://exa" and "a_".
    word = line.rpartition(" ")[2]
    shown = last.children[-1].content
    if last.content in TASK_MARKS:
        return False
    return bool(shown) and shown[-1] == line.rstrip()[-1] and not _MARKUP.search(word) and "://" not in word
