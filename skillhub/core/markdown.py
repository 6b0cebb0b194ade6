"""Safe HTML from Markdown that a model or a stranger wrote."""

import re
from collections.abc import Sequence
from html import escape

import nh3
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from skillhub.core import highlight, mathml
from skillhub.core.markdown_parser import is_safe_link, parse

# One long definition used many times would otherwise multiply the size of the page.
MAX_LINK_CHARACTERS = 1_000_000
MAX_FORMULA_CHARACTERS = 30_000
TASK_MARKS = ("[ ]", "[x]", "[X]")

_ALIGNMENT = {"text-align:center": "align-center", "text-align:right": "align-right"}
# Models write <br> for a new line in a table's cell, since Markdown has no other way. Code and tags are stepped over.
_BREAK = re.compile(r"(<code>.*?</code>|<[^>]*>)|&lt;br ?/?&gt;", re.IGNORECASE)
_CLEANER = nh3.Cleaner(
    tags={"p", "br", "hr", "blockquote", "ul", "ol", "li", "a", "em", "strong", "s", "div", "span", "pre", "code"}
    | {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td", "label", "input"}
    | mathml.TAGS,
    attributes={
        "*": set(),
        "a": {"href", "title"},
        "ol": {"start"},
        "input": {"checked", "disabled"},
        **mathml.ATTRIBUTES,
    },
    allowed_classes={
        "div": {"code"},
        "span": {"code-language", *highlight.CLASSES},
        "th": set(_ALIGNMENT.values()),
        "td": set(_ALIGNMENT.values()),
    },
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
    # Code and tables can scroll sideways, which a keyboard can do only to what has the focus.
    set_tag_attribute_values={
        "a": {"target": "_blank"},
        "pre": {"tabindex": "0"},
        "table": {"tabindex": "0"},
        "input": {"type": "checkbox"},
    },
)


def render(text: str, *, formulas: bool = True) -> str:
    return to_html(parse(text, formulas=formulas))


def to_html(tokens: Sequence[Token]) -> str:
    """Sanitised HTML for whole blocks from `parse`, with no white space between tags."""
    if tokens and tokens[-1].type == "overflow":
        # Escaped text needs no cleaning, and the sanitiser takes 23 seconds over two million entities.
        return to_html(tokens[:-1]) + _Writer().code(tokens[-1].content, "")
    return _CLEANER.clean(_Writer().html(tokens)) if tokens else ""


def _as_written(text: str) -> str:
    return escape(text).replace("\n", "<br>\n")


def _starts_item(tokens: Sequence[Token], index: int) -> bool:
    return index > 1 and (tokens[index - 2].type, tokens[index - 1].type) == ("list_item_open", "paragraph_open")


class _Writer:
    def __init__(self) -> None:
        self._highlighter = highlight.Highlighter()
        self._link_characters = 0
        self._formula_characters = 0
        self._open_links = 0

    def html(self, tokens: Sequence[Token]) -> str:
        parts = []
        for index, token in enumerate(tokens):
            if token.type == "inline" and token.content.startswith(TASK_MARKS) and _starts_item(tokens, index):
                parts.append(self._task(token.children or ()))
            elif token.type == "inline" and tokens[index - 1].tag in ("th", "td"):
                parts.append(_BREAK.sub(lambda found: found[1] or "<br>", self._token(token)))
            elif not token.hidden:
                parts.append(self._token(token))
            if token.type == "link_open" and tokens[index + 1].type == "link_close":
                parts.append(escape(str(token.attrs["href"])))
        return "".join(parts)

    def _token(self, token: Token) -> str:
        match token.type:
            case "text" | "text_special":
                return escape(token.content)
            case "inline":
                return self.html(token.children or ())
            case "softbreak" | "hardbreak":
                return "<br>\n"
            case "code_inline":
                return f"<code>{escape(token.content)}</code>"
            case "fence" | "code_block":
                return self.code(token.content, unescapeAll(token.info).strip())
            case "link_open":
                return self._open_link(token.attrs["href"], token.attrs.get("title"))
            case "link_close":
                return self._close_link()
            case "image":
                url = str(token.attrs["src"])
                opening = self._open_link(url, token.attrs.get("title"))
                return opening + (self.html(token.children or ()) or escape(url[:200])) + self._close_link()
            case "definition":
                label, url, title = token.meta["label"], token.meta["url"], token.meta["title"]
                link = self._open_link(url, None) + escape(url) + self._close_link()
                return f"<p>[{escape(label)}]: {link}{escape(f' {title}'.rstrip())}</p>"
            case "formula":
                return self._formula(token)
            case "plain":
                return self.code(token.content, "")
            case "plain_inline":
                return _as_written(token.content)
            case "ordered_list_open" if "start" in token.attrs:
                return f'<ol start="{token.attrs["start"]}">'
            case "th_open" | "td_open" if token.attrs.get("style") in _ALIGNMENT:
                return f'<{token.tag} class="{_ALIGNMENT[str(token.attrs["style"])]}">'
        return f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>"

    def _task(self, words: Sequence[Token]) -> str:
        html = self.html(words)
        if html[:4].rstrip() not in TASK_MARKS:  # A link, say.
            return html
        return f"<label><input disabled{' checked' * (html[1] != ' ')}>{html[3:] or ' '}</label>"

    def _formula(self, token: Token) -> str:
        self._formula_characters += len(token.content)
        is_within_limit = self._formula_characters <= MAX_FORMULA_CHARACTERS
        return (is_within_limit and mathml.from_latex(token.content, token.block)) or _as_written(token.markup)

    def code(self, code: str, info: str) -> str:
        body = self._highlighter.html(code, info.partition(" ")[0])
        return (
            f'<div class="code"><span class="code-language">{escape(info)}</span><pre><code>{body}</code></pre></div>'
        )

    def _open_link(self, url: object, title: object) -> str:
        self._open_links += 1
        if self._open_links > 1:  # An image inside a link, say: HTML cannot nest links.
            return ""
        url, title = str(url), str(title or "")
        self._link_characters += len(url) + len(title)
        if not is_safe_link(url) or self._link_characters > MAX_LINK_CHARACTERS:
            return "<a>"
        return f'<a href="{escape(url)}" title="{escape(title)}">' if title else f'<a href="{escape(url)}">'

    def _close_link(self) -> str:
        self._open_links -= 1
        return "" if self._open_links else "</a>"
