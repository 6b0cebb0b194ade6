import pytest

from skillhub.skillformat import Exported, parse
from tests.skillformat.sources import skill_text, validator_errors

BREACHES = {
    "byte-order mark": ("\ufeff" + skill_text(), 1, "without one"),
    "blank line first": ("\n" + skill_text(), 1, "Remove the blank"),
    "no frontmatter": ("# Apiary\nKeeps bees.", 1, "strict export adds"),
    "dashes in a value": (skill_text(fields='license: "a --- b"'), 4, "fewer dashes"),
    "brackets": (skill_text(fields="allowed-tools: [scale]"), 4, "line of its own"),
    "nested braces": (skill_text(fields="metadata:\n  a: b\n  c: {}"), 6, "line of its own"),
    "anchor": (skill_text(fields="license: &terms MIT"), 4, "anchors"),
    "repeated key": (skill_text(fields="license: a\nlicense: b"), 5, "Remove one"),
    "other keys": (skill_text(fields="icon: bee\nversion: 2"), 4, '"icon", "version"'),
    "other spelling": (skill_text(fields="allowed_tools: scale"), 4, 'Write "allowed-tools"'),
    "name is no slug": (skill_text("Bee Yard"), 2, 'Write "bee-yard"'),
    "name unlike the folder": (skill_text("hives"), 2, 'folder, "apiary"'),
    "long description": (skill_text().replace("Keeps bees.", "b" * 1025), 3, "Shorten"),
    "long compatibility": (skill_text(fields="compatibility: " + "b" * 501), 4, "Shorten"),
    "compatibility is a list": (skill_text(fields="compatibility:\n  - any"), 4, "one sentence"),
}


@pytest.mark.parametrize(("text", "line", "fix"), BREACHES.values(), ids=list(BREACHES))
def test_what_the_validator_refuses_gets_a_quiet_note(text: str, line: int, fix: str) -> None:
    assert validator_errors(Exported("apiary", {"SKILL.md": text.encode()}))
    skill = parse(text, "apiary")
    (note,) = skill.portability
    assert (note.line, skill.warnings) == (line, ())
    assert fix in note.message


def test_a_valid_file_has_no_notes() -> None:
    assert parse(skill_text("养蜂", "license: MIT\nmetadata:\n  yard: north"), "养蜂").portability == ()


def test_the_declared_type_and_its_line() -> None:
    typed, untyped = parse(skill_text(fields="type: Network")), parse(skill_text())
    assert (typed.declared_type, typed.type_line) == ("network", 4)
    assert (untyped.declared_type, untyped.type_line) == ("", None)


@pytest.mark.parametrize("text", ["Count the frames.", "---\n---\nCount.", "---\nname: a\ndescription:\n---\nCount."])
def test_warnings_about_missing_values_have_lines(text: str) -> None:
    warnings = parse(text, "apiary").warnings
    assert warnings
    assert all(warning.line for warning in warnings)
