"""Finds English that a person would read and that is not marked for translation."""

import ast
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

# Names that are the same in every language.
_BRANDS = "Skillhub|Google|Outlook|Microsoft|GitHub|Claude|Codex|Markdown|Python|Redis"
NAMES = re.compile(rf"\b({_BRANDS}|[A-Z0-9_]+s?)\b")
_WORD = re.compile(r"(?<![\w./@:<-])[A-Za-z][a-z]+(?![\w/@>=-]|[.:]\S)")
_TEMPLATE_CODE = re.compile(
    r"{% blocktranslate.*?{% endblocktranslate %}|{% block \w+_class %}[^{]*|{#.*?#}|{%.*?%}|{{.*?}}", re.DOTALL
)
_WORDED_FILTER = re.compile(r"""\|(?:default|yesno):"([^"]*[A-Z ][^"]*)"|\|(pluralize)""")
_READ_ALOUD = {"aria-label", "title", "placeholder", "alt", "label"}
_NOT_IN_PAGES = re.compile(r"/migrations/|skillhub/(backups/|server/prepare)")  # Only the command prints these.
_VERBATIM = {"code", "kbd", "pre", "samp", "script", "style"}
_SHOWN_BY = {
    "ValidationError",
    "Conflict",
    "PermissionDenied",
    "Need",
    "Plan",
    "Problem",
    "SkillFileError",
    "offer_undo",
}
_SHOWN_BY |= {"add_error", "notify", "ProviderError", "SourceRefused"}
_SHOWN_BY |= {f"messages.{level}" for level in ("success", "info", "warning", "error")}


def _is_english(text):
    return bool(_WORD.search(NAMES.sub("", text)))


class _Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found, self.verbatim = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if tag in _VERBATIM or ("translate", "no") in attrs:
            self.verbatim += [] if tag == "input" else [tag]
        else:
            self.found += [value for name, value in attrs if name in _READ_ALOUD and _is_english(value or "")]

    def handle_endtag(self, tag):
        if self.verbatim[-1:] == [tag]:
            self.verbatim.pop()

    def handle_data(self, data):
        if not self.verbatim and _is_english(data):
            self.found.append(" ".join(data.split()))


def in_template(source):
    in_filters = ["".join(each) for each in _WORDED_FILTER.findall(source)]
    return _Page(_TEMPLATE_CODE.sub(" ", source)).found + list(filter(_is_english, in_filters))


def in_python(source):
    """Sentences handed straight to what shows them."""
    found = []
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call):
            name = ast.unparse(call.func)
            shown = not _SHOWN_BY.isdisjoint([name, name.rpartition(".")[2]])
            named = [each.value for each in call.keywords if each.arg in ("label", "help_text")]
            found += [text for each in [*(call.args if shown else ()), *named] for text in _literals(each)]
    return [text for text in found if _is_english(text) and (" " in text or text.istitle())]


def _literals(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.JoinedStr | ast.IfExp | ast.BinOp | ast.BoolOp | ast.Dict):
        for child in ast.iter_child_nodes(node):
            yield from _literals(child)


def in_file(path):
    return (in_template if path.suffix == ".html" else in_python)(path.read_text())


def files_under(folder):
    paths = [folder] if folder.is_file() else sorted(folder.rglob("*"))
    return [path for path in paths if path.suffix in (".html", ".py") and not _NOT_IN_PAGES.search(path.as_posix())]


if __name__ == "__main__":
    for path in (path for each in sys.argv[1:] for path in files_under(Path(each))):
        for text in in_file(path):
            print(f"{path}: {text[:100]}")
