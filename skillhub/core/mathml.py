"""MathML from LaTeX, or nothing where the result would misstate the formula."""

import re
from functools import lru_cache
from html import unescape
from itertools import accumulate
from xml.etree.ElementTree import Element, tostring

MAX_LENGTH = 2_000
MAX_DEPTH = 60  # Of elements. A fraction within a fraction takes two.
FITS_ANY_LINE = 16

# For the sanitiser. Colours, links and styles are left out.
TAGS = {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom", "menclose"}
TAGS |= {"mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
ATTRIBUTES = {
    "math": {"display", "tabindex"},
    **{tag: {"mathvariant"} for tag in ("mi", "mn", "mtext")},
    "mo": {"stretchy", "fence", "form", "movablelimits", "lspace", "rspace", "minsize", "maxsize"},
    "mspace": {"width"},
    "mpadded": {"width"},
    "mstyle": {"displaystyle"},
    "menclose": {"notation"},
    "mfrac": {"linethickness"},
    "mover": {"accent"},
    "mtable": {"displaystyle"},
    "mtd": {"columnalign"},
}

# Macros, and a command whose argument the library writes twice. Each level of nesting can double the work.
_DOUBLING = re.compile(r"\\(?:def|newcommand|newenvironment|DeclareMathOperator|sideset)(?![a-zA-Z])")
_ENVIRONMENT = re.compile(r"(\\begin|\\end)\{(aligned|gathered|gather\*?)\}")
_ESCAPED = re.compile(r"\\([%$&#_])")
_SCRIPTS = {"msub": 1, "msup": 1, "msubsup": 2, "munder": 1, "mover": 1, "munderover": 2}
_BARS = {"mover": "top", "munder": "bottom"}
_SMALL_LENGTH = re.compile(r"[+-]?\d?(\.\d+)?(em|ex|pt|px)?")


@lru_cache(maxsize=128)  # A paragraph is rendered again and again while it streams.
def from_latex(latex: str, is_block: bool) -> str:
    """Not yet sanitised."""
    if len(latex) > MAX_LENGTH or _DOUBLING.search(latex) or not _has_paired_braces(latex):
        return ""
    from latex2mathml.converter import convert_to_element

    try:
        math = convert_to_element(_as_the_library_reads(latex), display="block" if is_block else "inline")
        _mend(math, 0)
    except Exception:  # Its errors share no base, and bad input also raises IndexError, StopIteration and others.
        return ""
    symbols = len("".join(math.itertext()))
    if is_block or symbols > FITS_ANY_LINE:  # It may scroll sideways, which a keyboard does only to what has the focus.
        math.set("tabindex", "0")
    return tostring(math, encoding="unicode", short_empty_elements=False) if symbols else ""


def _has_paired_braces(latex: str) -> bool:
    depths = [0, *accumulate({"{": 1, "}": -1}.get(each, 0) for each in re.findall(r"\\.|[{}]", latex))]
    return min(depths) == depths[-1] == 0


def _as_the_library_reads(latex: str) -> str:
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # Models mean per cent. A comment would drop the rest of the line.
    latex = re.sub(r"(?<=\d)\{,\}(?=\d)", r"\\text{,}", latex)  # As an operator, it would part the number in two.
    latex = re.sub(r"\\tag\b", r"\\qquad\\tag", latex)  # Or "f \tag{1}" would read as "f(1)".
    if "\\\\" in latex and "\\begin" not in latex and "\\substack" not in latex:
        latex = f"\\begin{{aligned}}{latex}\\end{{aligned}}"  # Only a table has lines in a browser's MathML.
    return _ENVIRONMENT.sub(lambda found: found[1] + ("{align*}" if "&" in latex else "{matrix}"), latex)


def _mend(element: Element, depth: int) -> None:
    """Raises ValueError for what the library passes through without having understood it."""
    text = element.text = unescape(element.text or "")
    if depth > MAX_DEPTH or (element.tag in ("mfrac", "mroot") and len(element) != 2):
        raise ValueError(element.tag)
    if element.tag == "mtext":
        element.text = _ESCAPED.sub(r"\1", text)
    elif text == "&" or (text.startswith("\\") and len(text) > 1):
        raise ValueError(text)
    elif element.tag == "mi" and len(text) > 1 and text.isalpha():  # Or "sin x" would run together.
        element.tag, element.attrib = "mo", {"lspace": "0.1em", "rspace": "0.15em"}
    if element.tag in _BARS and unescape(element[-1].text or "") == "\N{HORIZONTAL BAR}":  # Few fonts stretch it.
        element.tag, element.attrib = "menclose", {"notation": _BARS[element.tag]}
        del element[-1]
    if (scripts := _SCRIPTS.get(element.tag)) and len(element) > scripts + 1:  # A matrix comes with its brackets.
        base = Element("mrow")
        base.extend(element[:-scripts])
        element[:-scripts] = [base]
    for name in ("width", "minsize", "maxsize"):
        if not _SMALL_LENGTH.fullmatch(element.get(name, "")):
            del element.attrib[name]
    for child in element:
        _mend(child, depth + 1)
