import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.core import markdown, mathml
from skillhub.core.markdown import render
from skillhub.sharing.templatetags.library import revealed_markdown
from tests.core.test_markdown import visible


def outline(text):
    """What a reader sees, with single angle quotes around a formula in the line, and double ones around a block."""
    html = re.sub(r'<math display="block"[^>]*>(.*?)</math>', r"«\1»", render(text), flags=re.DOTALL)
    return visible(re.sub(r'<math display="inline"[^>]*>(.*?)</math>', r"‹\1›", html, flags=re.DOTALL)).replace(
        "\xa0", " "
    )


FORMULAS = {
    r"So $x$ and $2x + 3$, or \( a_1*b_1*c \).": "So ‹x› and ‹2x+3›, or ‹a1*b1*c›.",
    r"$ \pi r^2 $ for $5": "‹πr2› for $5",
    "面积是$a^2$。": "面积是‹a2›。",
    "$$a=b$$\n\\[c=d\\]\nand on": "«a=b»«c=d»and on",
    "It is\n$$\na\n- b\n=\nc\n$$ or *so*": "It is«a−b=c» or so",
    "It is $$\na\n$$\nor *so*": "It is «a»or so",
    "> - \\[\n>   a\n>   \\] then": "«a» then",
    "$$\\begin{aligned}\na &= b \\\\\n&= c\n\\end{aligned}$$": "«a=b=c»",
    r"\(50% + \text{<b> 5\%}\)": "‹50%+<b> 5%›",
}


@pytest.mark.parametrize(("text", "shown"), FORMULAS.items())
def test_formulas(text, shown):
    assert outline(text) == shown


AS_WRITTEN = [
    *("From $5 to $10.", "$5-$10", "$5/$6", "US$5 or CA$ 7", "5$ or 6$", "$5 or 6$", "5 $ = 4 $", "价格$5，优惠后4$"),
    *("cheap ($) or dear ($$)", "($$) or ($$$)", "from $$ to $$", "$HOME/$USER", "${A}:${B}", "$5\n6$"),
    *(r"$\nothing{a}$", r"\(\frac{a\)", r"$$\frac{a}$$", r"\(a & b\)", r"$\left( a$", "$$\na\n- b", r"\(\)"),
    r"$\sideset{_a}{_b}{x}$",
    r"$$\def\a{\a\a}\a$$",
    "$" + r"\sqrt" * mathml.MAX_DEPTH + " x$",
    "$" + "{" * 990 + "x" + "}" * 990 + "$",
    "$$\n" + "x" * mathml.MAX_LENGTH + "\n$$",
]


@pytest.mark.parametrize("text", AS_WRITTEN, ids=lambda text: text[:24])
def test_money_and_what_cannot_be_read_stay_as_written(text):
    assert outline(text) == text


def test_code_and_escapes_are_not_formulas():
    assert outline(r"`$a$` \$b\$ \[1\] $5 `c$`") == "$a$ $b$ [1] $5 c$"


def test_lines_become_rows_and_a_power_takes_the_whole_matrix():
    assert render(r"$$a \\ b$$").count("<mtr>") == 2
    assert re.search("</mo></mrow><mi>T</mi></msup>", render(r"$\begin{pmatrix}1\end{pmatrix}^T$"))


def test_an_answer_has_only_so_many(monkeypatch):
    monkeypatch.setattr(markdown, "MAX_FORMULA_CHARACTERS", 5)
    assert outline("$a+b$ $c+d$") == "‹a+b› $c+d$"


def test_a_reviewer_reads_the_source():
    assert revealed_markdown(r"$\phantom{obey}$") == r"<p>$\phantom{obey}$</p>"


PARTS = [
    *"{}^_&x'",
    *(r"\\", r"\frac", r"\href{https://a.example}", r"\style{a:b}", r"\class{toast}", r"\color{red}", r"\hspace{99em}"),
    *(
        r"\text{<img src=x>}",
        r"\text{&lt;a&gt;}",
        r"\unicode{xD800}",
        r"\unicode{x0}",
        r"\begin{cases}",
        r"\end{cases}",
    ),
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=8).map("".join))
def test_only_harmless_mathml_comes_out(latex):
    html = render(rf"\({latex} x\)")
    assert b"\0" not in html.encode()
    assert set(re.findall(r"<(\w+)", html)) <= {"p", *mathml.TAGS}
    assert not re.search("<[^>]*( href| style|class|color|99em)", html)


@pytest.mark.parametrize(
    ("latex", "markup"),
    [
        (r"f \tag{1}", '<mi>f</mi><mspace width="2em"></mspace><mtext>(1)</mtext>'),
        (r"1{,}000", "<mn>1</mn><mtext>,</mtext><mn>000</mn>"),
        (r"\overline{AB}", '<menclose notation="top"><mrow><mi>A</mi><mi>B</mi></mrow></menclose>'),
        (r"\underline{a}", '<menclose notation="bottom"><mrow><mi>a</mi></mrow></menclose>'),
        (r"\mathbf{50}", '<mn mathvariant="bold">50</mn>'),
    ],
)
def test_what_would_read_as_another_formula_is_mended(latex, markup):
    assert markup in render(f"$${latex}$$")
