import re
from collections.abc import Iterable
from html import escape, unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it.token import Token

from skillhub.core import live_markdown, markdown_parser
from skillhub.core.live_markdown import CREDIT_PER_CHARACTER, SHORT, LiveMarkdown, Update
from skillhub.core.markdown import render


class Page:
    """Applies updates as the browser does."""

    def __init__(self) -> None:
        self.live = LiveMarkdown()
        self.done = self.tail = ""

    def feed(self, *pieces: str) -> str:
        for piece in pieces:
            update = self.live.feed(piece)
            self.done += update.done
            self.tail = self.tail if update.tail is None else update.tail
            if update.text:
                assert self.tail, "there is no element to hold the text"
                end = len(self.tail)
                while self.tail.endswith(">", 0, end) and self.tail.startswith("</", self.tail.rfind("<", 0, end)):
                    end = self.tail.rfind("<", 0, end)
                self.tail = self.tail[:end] + escape(update.text, quote=False) + self.tail[end:]
        return self.done + self.tail


def cut(text: str, size: int) -> Iterable[str]:
    return (text[start : start + size] for start in range(0, len(text), size))


def visible(html: str) -> str:
    return unescape(re.sub("<[^>]*>", "", html))


def tidy(html: str) -> str:
    return re.sub(r"\s+(?=</)", "", html)


@pytest.fixture
def rendered(monkeypatch: pytest.MonkeyPatch) -> list[int]:
    """The length of each text that was parsed."""
    lengths: list[int] = []

    def parse(text: str) -> list[Token]:
        lengths.append(len(text))
        return markdown_parser.parse(text)

    monkeypatch.setattr(live_markdown, "parse", parse)
    return lengths


def test_words_are_sent_as_text_and_markup_as_html() -> None:
    live = LiveMarkdown()
    assert live.feed("One ") == Update("", "<p>One</p>", " ")
    assert live.feed("two, (3): ") == Update("", None, "two, (3): ")
    assert live.feed("") == Update("", None, "")
    assert live.feed("*4*") == Update("", "<p>One two, (3): <em>4</em></p>", "")
    assert live.feed("\n\nFive") == Update("<p>One two, (3): <em>4</em></p>", "<p>Five</p>", "")
    assert live.length == 23


def test_code_is_sent_as_text_until_its_fence_closes() -> None:
    live = LiveMarkdown()
    live.feed("```\na")
    assert live.feed(" <b> *c*") == Update("", None, " <b> *c*")
    assert live.feed("\n```\n") == Update(render("```\na <b> *c*\n```"), "", "")


def test_an_indent_that_ends_a_piece_is_kept() -> None:
    assert Page().feed("```\nif a:\n    ", "b") == render("```\nif a:\n    b")


def test_a_plain_paragraph_is_rendered_once(rendered: list[int]) -> None:
    Page().feed(*["w12t1798801291000 " * 4] * 75)
    assert len(rendered) == 1


BLOCKS = [
    "Plain words, and more (of them).",
    "Some **bold** and *thin*, `co de` and snake_case_name ~~gone~~ here",
    "A [link text](https://a.example/b) and https://a.example/c?d=e. Then &amp; or <b> tags",
    "A line\r\n#hashtag\n-5 degrees\n2 more",
    "## A heading ##",
    "Underlined\n===",
    "---",
    "- one\n- two words\n  - nested",
    "1. first\n\n2. second\n\n   more\n\n   ```\n   a\n\n   b\n   ```",
    "> quoted\nlazy words\n> > deeper",
    "```\na * b\n\n`` c\n```",
    "````text\n```\ninner\n```\n````",
    "~~~\ntilde\n~~~",
    "    indented\n\n    code",
    "Intro\n| a | b |\n|---|--:|\n| one two | three four |",
    "- [ ] to do\n- [x] done *well*\n- [x]\n- [x](https://a.example) link",
    "So $a + b$ and \\(c_1 * d\\), for $5 or $10 more, $x$y and $$e^2$$\nthen words",
    "It is:\n$$\na\n- b\n=\n\\frac{1}{2}\n$$ where words\nfollow",
    "1. item\n   \\[\n   a\n   + \\nothing\n   \\]\n2. more",
    "Late $$\na^2\n$$\nand words",
    "日本語の文章。**強調**です",
]
SIZES = st.lists(st.integers(1, 30), min_size=1, max_size=9)


def pieces_of(text: str, sizes: list[int]) -> Iterable[str]:
    start = turn = 0
    while start < len(text):
        size = sizes[turn % len(sizes)]
        yield text[start : start + size]
        start, turn = start + size, turn + 1


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=4).map("\n\n".join), SIZES)
def test_any_chunking_shows_what_the_text_so_far_renders_as(text: str, sizes: list[int]) -> None:
    page = Page()
    for piece in pieces_of(text, sizes):
        html = page.feed(piece)
        assert tidy(html) == tidy(render(text[: page.live.length]))


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"xxx \n\n\r\t*_`>-#|=<\\\0", "\n\n", "```", "1. ", "    ", "|-|\n"]), min_size=9),
    SIZES,
    st.sampled_from([0, 20, SHORT]),
)
def test_every_letter_shows_at_once_and_only_once(parts: list[str], sizes: list[int], short: int) -> None:
    text, page = "".join(parts), Page()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(live_markdown, "SHORT", short)
        for piece in pieces_of(text, sizes):
            assert visible(page.feed(piece)).count("x") == text[: page.live.length].count("x")


LONG = {
    "a fence": "```\n" + "x = f(a) * `b`\n" * 3000 + "```",
    "a paragraph": "some *x* and words " * 1200,
    "a table": "|a|b|\n|-|-|\n" + "| x and some more words in a cell | and a few in the next one |\n" * 300,
    "one list item": "- start\n" + "  - x and a good many more words that follow it on the line\n" * 300,
}


@pytest.mark.parametrize("block", LONG.values(), ids=list(LONG))
def test_a_long_block_costs_in_proportion_to_its_length(block: str, rendered: list[int]) -> None:
    page = Page()
    page.feed(*cut(block[:SHORT], 500))
    rendered.clear()
    html = page.feed(*cut(block[SHORT:], 16))
    assert visible(html).count("x") == block.count("x")

    assert page.feed("\n", "\nAfter", " *it*").endswith("<p>After <em>it</em></p>")
    assert sum(rendered) <= CREDIT_PER_CHARACTER * page.live.length


def test_a_long_list_is_finished_item_by_item(rendered: list[int]) -> None:
    text = "".join(f"{number}. **x** {'word ' * 40}\n" for number in range(1, 41))
    html = Page().feed(*cut(text, 70))
    assert max(rendered) < SHORT + len(text.splitlines()[-1])
    assert sum(rendered) < CREDIT_PER_CHARACTER * len(text)
    assert html.count("<li><strong>x</strong>") == 40
    for later in re.finditer(r'<ol start="(\d+)">', html):
        assert int(later[1]) == html.count("<li>", 0, later.start()) + 1


def test_a_long_answer_can_arrive_in_one_piece() -> None:
    text = "Some *words*.\n\n" * 500 + "The end"
    assert Page().feed(text) == render(text)
