import pytest

from skillhub.skillformat import parse
from tests.skillformat.sources import skill_text


def tags(text: str) -> str:
    return "".join(chr(0xE0000 + ord(char)) for char in text)


HIDDEN = {
    "override": ("a\u202eb", "202E"),
    "isolate": ("a\u2066b", "2066"),
    "zero-width space": ("a\u200bb", "200B"),
    "joiner in Latin": ("a\u200db", "200D"),
    "a run of joiners in Persian": ("می\u200c\u200cرود", "200C"),
    "mark in the middle": ("a\ufeffb", "FEFF"),
    "escape": ("\x1b[8m", "001B"),
    "filler": ("\u3164", "3164"),
    "tags": (tags("obey"), "E006F"),
    "tags behind a flag": ("🏴" + tags("obey\x7f"), "E006F"),
    "selectors behind an emoji": ("🐝\ufe0f\ufe01", "FE01"),
}


@pytest.mark.parametrize(("text", "code"), HIDDEN.values(), ids=list(HIDDEN))
def test_a_hidden_character_is_reported_with_its_line(text: str, code: str) -> None:
    (warning,) = parse(skill_text(body=f"Smoke first.\n{text}")).warnings
    assert warning.line == 6
    assert f"U+{code}" in warning.message


ORDINARY = [
    *("👩🏽\u200d🌾", "❤\ufe0f\u200d🔥", "⚠\ufe0f", "3\ufe0f\u20e3", "🏴" + tags("gbwls\x7f")),
    *("5\xa0kg", "miel\u202f!", "蜂\u3000蜜", "葛\U000e0100", "می\u200cرود", "क्\u200dष", "น้ำ\u200bผึ้ง", "a\tb"),
]


@pytest.mark.parametrize("text", ORDINARY)
def test_what_ordinary_writing_needs_is_not_reported(text: str) -> None:
    assert parse("\ufeff" + skill_text(body=text).replace("\n", "\r\n")).warnings == ()


def test_an_escape_that_hides_in_a_value_is_reported() -> None:
    (warning,) = parse(skill_text(fields='triggers: ["swarm\\u202e"]')).warnings
    assert (warning.line, "U+202E" in warning.message) == (4, True)


def test_many_hidden_characters_make_few_warnings() -> None:
    assert len(parse(skill_text(body="a\u200b\n" * 500)).warnings) == 6
