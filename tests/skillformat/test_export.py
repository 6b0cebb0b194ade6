import hashlib
import json
from typing import Any

import pytest
import yaml

from skillhub.skillformat import Exported, SkillFileError, edit, export_files, parse, parse_bundle
from tests.skillformat.sources import imported_again, meaning, skill_text, validator_errors

FIELDS = """\
allowed-tools: [scale, "Bash(weigh --all *)"]
disallowed-tools: smoker
disable-model-invocation: true
argument-hint: [hive]
license: MIT
metadata:
  yard: north --- east
  crew: [Ida, Bo]
hooks:
  Stop: close the lid"""
FULL = skill_text("Bee Yard", FIELDS, "Today is !`date`").replace("Keeps bees.", "Keeps bees. " * 100)


def strictly(text: str, files: dict[str, bytes] | None = None, slug: str = "bee-yard") -> Exported:
    exported = export_files(text, files or {}, slug=slug, strict=True)
    assert validator_errors(exported) == []
    return exported


def top_level(data: bytes) -> dict[str, Any]:
    return yaml.safe_load(data.decode().split("---")[1])


def change(text: str, **changes: Any) -> str:
    skill = parse(text)
    values = {field: getattr(skill, field) for field in ("name", "description", "instructions", "tools")}
    return edit(text, **values | changes)


STRICT = strictly(FULL).files["SKILL.md"].decode()


def test_a_plain_export_is_the_stored_bytes_and_warns_of_pre_approval() -> None:
    text = "\ufeff" + skill_text(fields="allowed-tools: scale").replace("\n", "\r\n")
    exported = export_files(text, {"a/b": b"\xff"}, slug="bees", strict=False)
    assert (exported.folder, exported.files) == ("bees", {"SKILL.md": text.encode(), "a/b": b"\xff"})
    assert [(warning.line, "pre-approval" in warning.message) for warning in exported.warnings] == [(4, True)]


@pytest.mark.parametrize(
    "text", [skill_text(fields="allowed-tools: []"), "# Bees\nKeeps.\n## Tools\n- `scale`", STRICT]
)
def test_a_plain_export_that_grants_nothing_does_not_say_it_does(text: str) -> None:
    assert "pre-approval" not in str(export_files(text, {}, slug="bees", strict=False).warnings)


def test_a_strict_export_grants_nothing_warns_and_loses_nothing() -> None:
    exported = strictly(FULL)
    fields = top_level(exported.files["SKILL.md"])
    assert list(fields) == ["name", "description", "license", "metadata"]
    assert list(fields["metadata"]) == ["yard", "skillhub-tools", "skillhub-fields"]
    assert fields["metadata"]["skillhub-tools"] == "scale Bash(weigh --all *)"
    packed = json.loads(fields["metadata"]["skillhub-fields"])
    assert (packed["title"], packed["metadata"]) == ("Bee Yard", {"crew": ["Ida", "Bo"]})
    assert [warning.line for warning in exported.warnings] == [3, 5, 6, 12, 15]
    assert meaning(imported_again(exported).skill) == meaning(parse(FULL))
    assert strictly(STRICT).files == exported.files


@pytest.mark.parametrize("name", ["मधुमक्खी", "ผึ้ง", "İzmir", "b" * 63 + " yard", "𠀀" * 64, "007", "no"])
def test_any_name_makes_a_valid_folder_and_comes_back(name: str) -> None:
    skill = parse(skill_text(name))
    found = imported_again(strictly(skill.text, slug=skill.slug))
    assert (found.slug, found.skill.name) == (skill.slug, name)


def test_names_that_differ_only_in_marks_get_their_own_folders() -> None:
    assert strictly(skill_text(), slug="काम").folder != strictly(skill_text(), slug="कीम").folder


@pytest.mark.parametrize("strict", [False, True])
def test_nothing_is_exported_outside_its_folder(strict: bool) -> None:
    assert export_files(skill_text(), {}, slug="../bees", strict=strict).folder == "bees"
    with pytest.raises(SkillFileError, match="leads outside"):
        export_files(skill_text(), {"../a": b""}, slug="bees", strict=strict)


def test_no_bundled_skill_file_grants_either() -> None:
    text = skill_text(fields="allowed-tools: scale")
    digest = hashlib.sha256(text.encode()).hexdigest()
    translation = skill_text("Rucher", f"allowed-tools: scale\ntranslation-source-sha256: {digest}").encode()
    exported = strictly(text, {"SKILL.fr.md": translation, "SKILL.de.md": b"---\nallowed-tools: scale"})
    assert list(exported.files) == ["SKILL.md", "SKILL.fr.md"]
    assert "SKILL.de.md, line 1: It was left out" in str(exported.warnings)
    assert b"allowed-tools" not in exported.files["SKILL.fr.md"]
    assert b"allowed-tools" not in strictly(text, {"a/SKILL.md": translation}).files["a/SKILL.md"]
    again = imported_again(exported).skill
    assert (meaning(again), again.warnings) == (meaning(parse_bundle(text, {"SKILL.fr.md": translation})), ())


@pytest.mark.parametrize(
    "changes",
    [{"name": "Hive Log"}, {"name": "hives"}, {"description": "Short."}, {"tools": ()}, {"tools": ("pail", "a b")}],
)
def test_an_edited_strict_file_stays_strict(changes: dict[str, Any]) -> None:
    edited = change(STRICT.replace("license:", "# Ask Ida.\nlicense:"), **changes)
    skill = parse(edited)
    assert meaning(skill) == meaning(parse(change(FULL, **changes)))
    assert "# Ask Ida." in edited
    assert validator_errors(Exported(skill.slug, {"SKILL.md": edited.encode()})) == []
    assert "allowed-tools" not in top_level(edited.encode())


def test_packed_values_in_braces_can_be_edited() -> None:
    text = skill_text(fields="""metadata: {skillhub-tools: scale, skillhub-fields: '{"user-invocable": false}'}""")
    skill = parse(change(text, tools=[]))
    assert (skill.tools, skill.user_invocable) == ((), False)


def test_what_was_written_since_the_export_wins_over_what_it_packed() -> None:
    skill = parse(STRICT.replace('description: "', 'allowed-tools: []\ndescription: "New. '))
    assert (skill.tools, skill.description[:4]) == ((), "New.")
    assert [word in str(skill.warnings) for word in ("has changed since", "also set on line 3")] == [True, True]


@pytest.mark.parametrize("value", ["'{broken'", "'[]'", """'{"title": "\\u0000"}'"""])
def test_unreadable_packed_fields_are_an_error_as_they_may_hold_restrictions(value: str) -> None:
    with pytest.raises(SkillFileError, match='Line 5: "skillhub-fields"'):
        parse(skill_text(fields=f"metadata:\n  skillhub-fields: {value}"))
