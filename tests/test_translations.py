import re
import shutil

import polib
import pytest

from tests.support import unmarked
from tests.support.catalogue import CHINESE, ROOT, SOURCES, extracted
from tests.support.processes import unavailable


def test_the_scanner_finds_unmarked_text_and_only_that():
    page = '<p title="Close it">{% translate "Saved" %} <code>make run</code> {{ x|default:"None yet" }} Hello</p>'
    assert unmarked.in_template(page) == ["Close it", "Hello", "None yet"]
    assert unmarked.in_python('Conflict(f"Too late for {x}"); Conflict(_("Fine here"))') == ["Too late for "]


def test_every_text_is_marked():
    paths = [path for folder in SOURCES["django"] for path in unmarked.files_under(ROOT / folder)]
    assert [(path.name, text) for path in paths for text in unmarked.in_file(path)] == []


def in_chinese(entry):
    return entry.msgstr or entry.msgstr_plural.get(0, "")


def fillings(text):
    return set(re.findall(r"%\(\w+\)[sd]|</?[a-z]+(?= href|>)", text))


@pytest.mark.parametrize("domain", SOURCES)
def test_every_text_is_translated_and_compiled(domain):
    """`make messages` mends the catalogue."""
    if not shutil.which("xgettext"):
        unavailable("GNU gettext is not installed")
    catalogue = polib.pofile(str(CHINESE / f"{domain}.po"))
    translated = {entry.msgid_with_context for entry in catalogue if in_chinese(entry)}
    assert [entry.msgid for entry in extracted(domain) if entry.msgid_with_context not in translated] == []
    assert (CHINESE / f"{domain}.mo").read_bytes() == catalogue.to_binary()
    assert [
        entry.msgid for entry in catalogue if fillings(entry.msgid_plural or entry.msgid) != fillings(in_chinese(entry))
    ] == []
