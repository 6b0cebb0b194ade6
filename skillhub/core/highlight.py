"""Colour code with a few classes of our own, or leave it plain when that would be slow."""

import re
import time
from functools import cache
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

MAX_LENGTH = 20_000
MAX_LINE = 400
MAX_BLANK_RUN = 200
MAX_CPU_SECONDS = 0.25

_BLANKS = re.compile(r"\s{2,}")

# A regular expression cannot be interrupted, so only lexers that stayed quick on hostile input are offered.
_LEXER_NAMES = """
    bash c clojure console cpp csharp css dart diff docker elixir go graphql haskell html http ini java javascript json
    jsx julia kotlin lua make nginx perl php powershell pycon python r ruby rust scala scss sql swift terraform toml
    tsx typescript xml yaml
"""
_LEXERS = {name: name for name in _LEXER_NAMES.split()} | {
    "c#": "csharp",
    "c++": "cpp",
    "cs": "csharp",
    "dockerfile": "docker",
    "golang": "go",
    "hcl": "terraform",
    "js": "javascript",
    "jsonc": "json",
    "jsonl": "json",
    "kt": "kotlin",
    "makefile": "make",
    "mysql": "sql",
    "patch": "diff",
    "postgresql": "sql",
    "ps1": "powershell",
    "py": "python",
    "python3": "python",
    "rb": "ruby",
    "rs": "rust",
    "sh": "bash",
    "shell": "bash",
    "svg": "xml",
    "ts": "typescript",
    "yml": "yaml",
    "zsh": "bash",
}

# Keys are the leading parts of Pygments token types.
_CLASS_OF_KIND: dict[tuple[str, ...], str] = {
    ("Keyword",): "tok-keyword",
    ("Operator", "Word"): "tok-keyword",
    ("Comment", "Preproc"): "tok-keyword",
    ("Literal", "String"): "tok-string",
    ("Comment",): "tok-comment",
    ("Literal", "Number"): "tok-number",
    ("Name", "Function"): "tok-name",
    ("Name", "Class"): "tok-name",
    ("Name", "Decorator"): "tok-name",
    ("Name", "Tag"): "tok-name",
    ("Name", "Attribute"): "tok-name",
    ("Name", "Builtin"): "tok-builtin",
    ("Generic", "Inserted"): "tok-added",
    ("Generic", "Deleted"): "tok-removed",
}
CLASSES = frozenset(_CLASS_OF_KIND.values())


class Highlighter:
    """Highlights the code blocks of one document, which share an allowance of CPU time."""

    def __init__(self) -> None:
        self._seconds_left = MAX_CPU_SECONDS

    def html(self, code: str, language: str) -> str:
        name = _LEXERS.get(language.lower())
        if name and self._seconds_left > 0 and _is_ordinary(code):
            pieces = self._lex(code, _lexer(name))
            # Some lexers drop what they do not expect, such as a last line with no line end.
            if "".join(text for _, text in pieces) == code:
                runs = groupby(pieces, key=lambda piece: piece[0])
                return "".join(_span(css_class, "".join(text for _, text in run)) for css_class, run in runs)
        return escape(code)

    def _lex(self, code: str, lexer: "Lexer") -> list[tuple[str, str]]:
        deadline = time.thread_time() + self._seconds_left
        pieces = []
        for _, kind, text in lexer.get_tokens_unprocessed(code):
            pieces.append((_class_of(kind), text))
            if len(pieces) % 8 == 0 and time.thread_time() > deadline:
                break
        self._seconds_left = deadline - time.thread_time()
        return pieces


def _is_ordinary(code: str) -> bool:
    """Lexers backtrack over long lines and long runs of white space."""
    if len(code) > MAX_LENGTH or any(len(line) > MAX_LINE for line in code.split("\n")):
        return False
    return all(len(run) <= MAX_BLANK_RUN for run in _BLANKS.findall(code))


@cache
def _lexer(name: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(name, startinline=True)  # PHP snippets seldom begin with "<?php".


@cache
def _class_of(kind: tuple[str, ...]) -> str:
    return _CLASS_OF_KIND.get(kind[:2]) or _CLASS_OF_KIND.get(kind[:1], "")


def _span(css_class: str, text: str) -> str:
    # Line ends stay outside, so that streamed text added after one does not take on the colour.
    coloured = text.rstrip("\n")
    if not css_class or not coloured:
        return escape(text)
    return f'<span class="{css_class}">{escape(coloured)}</span>{text[len(coloured) :]}'
