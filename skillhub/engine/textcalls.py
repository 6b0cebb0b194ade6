"""Small models write their tool calls as text. This finds the ones that are meant as calls."""

import json
import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt

from skillhub.providers import Call

_OPENING = re.compile(
    r'(?:(?P<tag><tool_call>|\[TOOL_REQUEST\])\s*|^[ ]{0,3})(?=\{\s*"(?:name|arguments|parameters)")', re.MULTILINE
)
_CLOSING = re.compile(r"\s*(?:</tool_call>|\[END_TOOL_REQUEST\]|\Z)")
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
_BLOCKS = MarkdownIt("js-default").disable("inline")
MAX_CANDIDATES = 50


def recover_calls(text: str, tool_results: Sequence[str]) -> tuple[str, list[Call]]:
    """The text without its calls, and the calls. Code, quotations and echoes of a result stay text."""
    if not _OPENING.search(text):
        return text, []
    quoted, echoes = _quoted_lines(text), _squeezed(" ".join(tool_results))
    kept, calls, at = [], [], 0
    for opening, _ in zip(_OPENING.finditer(text), range(MAX_CANDIDATES), strict=False):
        start = opening.start()
        if start < at or text.count("\n", 0, start) in quoted or _in_inline_quote(text[at:start]):
            continue
        try:
            value, end = json.JSONDecoder().raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            continue
        closing, call = (_CLOSING if opening["tag"] else _LINE_END).match(text, end), _as_call(value)
        spellings = (text[opening.end() : end], json.dumps(value), json.dumps(value, ensure_ascii=False))
        if closing and call and not any(_squeezed(spelling) in echoes for spelling in spellings):
            kept.append(text[at:start])
            calls.append(call)
            at = closing.end()
    return ("".join([*kept, text[at:]]).strip(), calls) if calls else (text, [])


def _as_call(value: dict[str, Any]) -> Call | None:
    name = value.get("name")
    if not isinstance(name, str) or value.keys() not in ({"name", "arguments"}, {"name", "parameters"}):
        return None
    arguments = value.get("arguments", value.get("parameters"))
    return Call("", name, arguments if isinstance(arguments, str) else json.dumps(arguments))


def _quoted_lines(text: str) -> set[int]:
    blocks = [token.map for token in _BLOCKS.parse(text) if token.type in ("fence", "code_block", "blockquote_open")]
    return {line for span in blocks if span for line in range(*span)}


def _in_inline_quote(before: str) -> bool:
    line = before.rpartition("\n")[2]
    return len(re.findall("`+", line)) % 2 == 1 or line.count('"') % 2 == 1 or line.count("“") > line.count("”")


def _squeezed(text: str) -> str:
    """A result may hold the same call spaced otherwise, or escaped inside a JSON string."""
    return re.sub(r"\\[nt]|[\s\\]", "", text)
