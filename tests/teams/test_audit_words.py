import re
from pathlib import Path

import pytest

from skillhub.activity import words

RECORDED = re.compile(r'(?<!logs\.)\b(?:_?record|audit|_?event)\([^"\n]*"([a-z]+)\.([a-z_ ]+)"')


def test_every_recorded_action_can_be_translated():
    sources = (path.read_text() for path in Path(words.__file__).parents[1].rglob("*.py"))
    deeds = {words.english_deed(*found) for source in sources for found in RECORDED.findall(source)}
    assert len(deeds) > 80
    assert deeds - words.DEEDS == set()


@pytest.mark.parametrize(
    ("action", "what", "read"),
    [
        ("signed_in", "password", "[password]"),
        ("created", "password", "password"),
        ("signed_in", "Google", "Google"),
        ("rolled_back", "100% (new), to version 3", "[100% (new), to version 3]"),
    ],
)
def test_only_our_own_words_in_a_line_are_translated(monkeypatch, action, what, read):
    monkeypatch.setattr(words, "_", "[{}]".format)
    assert words.subject(action, what) == read
