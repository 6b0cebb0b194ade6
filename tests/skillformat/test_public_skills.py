"""Other people's skill files, which are kept beside the repository and not in it."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from skillhub.skillformat import edit, parse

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
