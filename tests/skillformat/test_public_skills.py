"""Other people's skill files, which are kept beside the repository and not in it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from skillhub.skillformat import edit, export_files, parse
from tests.skillformat.sources import as_windows_saves, imported_again, items_in, meaning, validator_errors

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="The public skill files are not on this machine.")


@pytest.mark.parametrize("folder", ["skills", "skills-broken"])
def test_frontmatter_gives_the_expected_name_and_description(folder: str) -> None:
    for line in (DATA / folder / "expected.jsonl").read_bytes().splitlines():
        expected = json.loads(line)
        if expected.get("problem") != "no frontmatter":
            skill = parse((DATA / folder / expected["path"]).read_bytes())
            assert (skill.name, skill.description) == (expected["name"], expected["description"])
            assert skill.warnings or "problem" not in expected, expected["path"]


@pytest.mark.parametrize("folder", ["skills", "skills-broken", "phoneclaw"])
def test_every_file_survives_windows_and_an_edit(folder: str) -> None:
    paths = list((DATA / folder).rglob("SKILL*.md"))
    assert paths
    for path in paths:
        skill = parse(path.read_bytes())
        windows = "\ufeff" + skill.text.replace("\r\n", "\n").replace("\n", "\r\n")
        assert parse(windows.encode()) == replace(skill, text=windows), path
        values = {field: getattr(skill, field) for field in ("name", "description", "instructions", "tools")}
        assert edit(skill.text, **values) == skill.text, path
        assert edit(windows, **values) == windows, path


def test_phoneclaw_skills_have_no_warnings() -> None:
    for path in (DATA / "phoneclaw").rglob("SKILL*.md"):
        skill = parse(path.read_bytes())
        assert skill.triggers, path
        assert skill.examples, path
        assert not skill.warnings, path


def files_in(folder: str) -> dict[str, bytes]:
    paths = (path for path in (DATA / folder).rglob("*") if path.is_file())
    return {path.relative_to(DATA / folder).as_posix(): path.read_bytes() for path in paths}


@pytest.mark.parametrize("save", [bytes, as_windows_saves])
@pytest.mark.parametrize("folder", ["skills", "skills-broken", "phoneclaw"])
def test_every_skill_is_found_and_exports_byte_for_byte(folder: str, save) -> None:
    files = {path: save(data) for path, data in files_in(folder).items()}
    exported = {}
    for found in items_in(files):
        plain = export_files(found.skill.text, found.files, slug=found.slug, strict=False)
        exported |= {found.path.removesuffix("SKILL.md") + path: data for path, data in plain.files.items()}
    assert exported == {path: data for path, data in files.items() if "/SKILL." in path}


@pytest.mark.parametrize("folder", ["skills", "skills-broken", "phoneclaw"])
def test_every_strict_export_is_valid_and_imports_to_the_same_skill(folder: str) -> None:
    for found in items_in(files_in(folder)):
        exported = export_files(found.skill.text, found.files, slug=found.slug, strict=True)
        assert validator_errors(exported) == [], found.path
        assert not any(b"\nallowed-tools" in data.split(b"---")[1] for data in exported.files.values()), found.path
        again = imported_again(exported)
        assert (again.slug, meaning(again.skill)) == (found.slug, meaning(found.skill)), found.path


def test_the_notes_agree_with_the_validator() -> None:
    for line in (DATA / "skills" / "expected.jsonl").read_bytes().splitlines():
        expected = json.loads(line)
        path = DATA / "skills" / expected["path"]
        assert bool(parse(path.read_bytes(), path.parent.name).portability) != expected["spec_valid"], path
