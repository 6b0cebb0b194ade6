import re
from html import unescape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.core import highlight, markdown_parser
from skillhub.core.markdown import render

OUTWARD = ' target="_blank" rel="noopener noreferrer nofollow"'


def link(url: str, text: str = "") -> str:
    return f'<a href="{url}"{OUTWARD}>{text or url}</a>'


def code(body: str, language: str = "") -> str:
    label = f'<span class="code-language">{language}</span>'
    return f'<div class="code">{label}<pre tabindex="0"><code>{body}</code></pre></div>'


def visible(html: str) -> str:
    return unescape(re.sub("<[^>]*>", "", html))


URL = "https://a.example/x"
CASES = {
    "nothing": ("", ""),
    "emphasis": ("*a* **b** ~~c~~ `<d>`", "<p><em>a</em> <strong>b</strong> <s>c</s> <code>&lt;d&gt;</code></p>"),
    "a newline breaks the line": ("a\r\nb", "<p>a<br>\nb</p>"),
    "a list keeps its number": ("3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'),
    "raw HTML is text": ("<img src=x onerror=f()>", "<p>&lt;img src=x onerror=f()&gt;</p>"),
    "a link": (f"[a]({URL})", f"<p>{link(URL, 'a')}</p>"),
    "a mail link": ("<bo@a.example>", f"<p>{link('mailto:bo@a.example', 'bo@a.example')}</p>"),
    "a link with no text": (f"[]({URL})", f"<p>{link(URL)}</p>"),
    "a bare link ends before punctuation": (f"(see {URL}).", f"<p>(see {link(URL)}).</p>"),
    "a bare link keeps paired brackets": (f"{URL}_(y)_z,", f"<p>{link(URL + '_(y)_z')},</p>"),
    "a bare link in bold": (f"**{URL}**", f"<p><strong>{link(URL)}</strong></p>"),
    "a bare link in Chinese": (f"见{URL}。好", f"<p>见{link(URL)}。好</p>"),
    "an address as a link's text": (f"[{URL}]({URL})", f"<p>{link(URL)}</p>"),
    "other things are not links": ("setup.py ftp://a.example http://", "<p>setup.py ftp://a.example http://</p>"),
    "a script link is text": ("[a](javascript:f())", "<p>[a](javascript:f())</p>"),
    "a relative link is text": ("[a](/out) [b](//b.example)", "<p>[a](/out) [b](//b.example)</p>"),
    "a link with no host is text": ("[a](http:out)", "<p>[a](http:out)</p>"),
    "an image is a link": (f"![cat]({URL})", f"<p>{link(URL, 'cat')}</p>"),
    "an image with no text": (f"![]({URL})", f"<p>{link(URL)}</p>"),
    "an image by reference": (f"![cat][1]\n\n[1]: {URL}", f"<p>{link(URL, 'cat')}</p>"),
    "an image in a link": (f"[![cat](https://b.example)]({URL})", f"<p>{link(URL, 'cat')}</p>"),
    "an unused definition stays": (f"[1]: {URL}", f"<p>[1]: {link(URL)}</p>"),
    "a table aligns by class and keeps surplus cells": (
        "|a|b|\n|:-:|-:|\n|1|`x|y`|",
        '<table tabindex="0"><thead><tr><th class="align-center">a</th><th class="align-right">b</th></tr></thead>'
        '<tbody><tr><td class="align-center">1</td><td class="align-right"><code>x|y</code></td></tr></tbody></table>',
    ),
    "a fence": ("```Python\npass\n```", code('<span class="tok-keyword">pass</span>\n', "Python")),
    "a language is never guessed": ("```\nimport os\n```", code("import os\n")),
    "an unknown language": ('```"><b>\n<x>\n```', code("&lt;x&gt;\n", '"&gt;&lt;b&gt;')),
    "indented code": ("    a < b", code("a &lt; b\n")),
    "tasks": (
        "- [ ] a\n- [X] *b*",
        '<ul><li><label><input disabled="" type="checkbox"> a</label></li>'
        '<li><label><input disabled="" checked="" type="checkbox"> <em>b</em></label></li></ul>',
    ),
    "other brackets are not tasks": (
        f"[x] a\n- [x]b\n- \\[x] c\n- [x]({URL})",
        f"<p>[x] a</p><ul><li>[x]b</li><li>[x] c</li><li>{link(URL, 'x')}</li></ul>",
    ),
    "characters that cannot be sent": ("a\0b\ud800", "<p>a\ufffdb\ufffd</p>"),
}


@pytest.mark.parametrize(("text", "html"), CASES.values(), ids=list(CASES))
def test_render(text: str, html: str) -> None:
    assert render(text) == html


def test_every_colour_is_reachable() -> None:
    html = render("```py\ndef f(): return len('a') + 1  # b\n```\n```diff\n-a\n+b\n```")
    assert set(re.findall(r"tok-\w+", html)) == highlight.CLASSES


UNCOLOURED = {
    "a long block": "pass\n" * highlight.MAX_LENGTH,
    "a long line": "pass;" * highlight.MAX_LINE,
    "a long gap": "pass" + "\n" * 2 * highlight.MAX_BLANK_RUN,
}


@pytest.mark.parametrize("source", UNCOLOURED.values(), ids=list(UNCOLOURED))
def test_code_that_could_be_slow_stays_plain(source: str) -> None:
    assert highlight.Highlighter().html(source, "python") == source


def test_code_stays_plain_once_the_time_is_spent(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(highlight, "MAX_CPU_SECONDS", 1e-9)
    assert highlight.Highlighter().html("pass\n" * 99, "python") == "pass\n" * 99


HOSTILE = {
    "deep quotations": "> " * 3000 + "x",
    "deep lists": "".join(f"{'  ' * depth}- x\n" for depth in range(100)),
    "deep emphasis": "*x **x " * 500 + "x** x* " * 500,
    "a few brackets": "[x" * 200,
    "thousands of brackets": "![x](" * 20_000,
    "quotations that end at once": "> # x\nx\n" * 2000,
    "a wide table of short rows": "|x" * 300 + "\n" + "|-" * 300 + "\n" + "x\n" * 2000,
    "one long link used often": "[x] " * 2000 + "\n\n[x]: https://a.b/" + "y" * 20_000,
    "too many blocks": "- x\n" * (markdown_parser.MAX_LINES + 9),
    "two megabytes": "x&" * 1_000_000,
}


@pytest.mark.parametrize("text", HOSTILE.values(), ids=list(HOSTILE))
def test_hostile_input_keeps_its_text_and_a_bounded_size(text: str) -> None:
    html = render(f"{text}\n\nThe end")
    assert visible(html).count("x") == text.count("x") - text.count("[x]:")
    assert "The end" in html
    assert len(html) < 10 * len(text) + 1_200_000


class Inspector(HTMLParser):
    TAGS = re.compile("p|br|hr|h[1-6]|blockquote|[uo]l|li|a|em|strong|s|div|span|pre|code|t(able|head|body|r|h|d)")
    ATTRIBUTES = {
        "tabindex": "0",
        "href": "(?is)(https?://[^/]|mailto:).*",
        "title": "(?s).*",
        "target": "_blank",
        "rel": "noopener noreferrer nofollow",
        "start": r"\d+",
        "class": "|".join(["code", "code-language", "align-center", "align-right", *highlight.CLASSES]),
    }

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        assert self.TAGS.fullmatch(tag)
        for name, value in attrs:
            assert re.fullmatch(self.ATTRIBUTES[name], value or "")
        assert tag != "a" or {"target", "rel"} <= dict(attrs).keys()


FRAGMENTS = [
    *"[]()<>\"'`*_|\\ \n\t\0",
    *("[a](", "![a](", "[a]: ", "[a]", "\n\n", "```", "```html\n", "> ", "- ", "|a|\n|:-:|\n", URL, "mailto:a"),
    *("javascript:f()", "JaVa&#83;cript&colon;f", "data:text/html,a", "//b.example", "&quot;", "&lt;", "<!--"),
    *("<script>", "</code>", "<img src=x>", "<svg onload=f()>", ' hx-get="/" ', ' style="a:b" id="c" data-d="e"'),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), min_size=3, max_size=25).map("".join))
def test_only_harmless_markup_comes_out(text: str) -> None:
    Inspector().feed(render(text))


def test_br_breaks_a_line_only_in_the_words_of_a_tables_cell():
    html = render("<br>\n\n| a<BR/>b |\n|-|\n| c<br>`<br>` <br onload=x> |")
    assert html.startswith("<p>&lt;br&gt;</p>")
    assert "<th>a<br>b</th>" in html
    assert "<td>c<br><code>&lt;br&gt;</code> &lt;br onload=x&gt;</td>" in html
