"""Other people's skill files, which are kept beside the repository and not in it."""

import json
from pathlib import Path

import pytest
import skills_ref

from tests.transfer.samples import files_in
from tests.transfer.steps import run

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
FOLDERS = [DATA / name for name in ("skills", "skills-broken", "phoneclaw")]

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="The public skill files are not on this machine.")


def contents(*roots):
    return sorted(sorted(files_in(main.parent).items()) for root in roots for main in root.rglob("SKILL.md"))


@pytest.mark.parametrize("folder", FOLDERS[:2], ids=lambda folder: folder.name)
def test_check_gives_the_expected_names_and_warns_of_whatever_the_validator_refuses(folder):
    result = run("check", "--json", folder)
    found = {line["path"]: line for line in map(json.loads, result.stdout.splitlines())}
    for expected in map(json.loads, (folder / "expected.jsonl").read_bytes().splitlines()):
        line = found.pop(str(folder / expected["path"]))
        assert line["name"] == expected["name"] or expected.get("problem") == "no frontmatter"
        assert line["description"] == expected["description"] or expected.get("problem") == "no frontmatter"
        assert line["warnings"] or expected["spec_valid"], line["path"]
    assert (result.exit_code, found) == (0, {})


def test_every_skill_imports_once_and_exports_byte_for_byte_and_strictly(ada, tmp_path):
    originals = contents(*FOLDERS)
    assert run("check", *FOLDERS).stdout.splitlines()[-1].startswith(f"{len(originals)} skills read")
    assert run("import", *FOLDERS, "--user", ada.email).stdout.startswith(f"{len(originals)} added.")
    assert run("import", *FOLDERS, "--user", ada.email).stdout == f"{len(originals)} unchanged.\n"

    assert run("export", tmp_path / "plain", "--user", ada.email).exit_code == 0
    assert contents(tmp_path / "plain") == originals
    assert run("export", tmp_path / "strict", "--strict", "--user", ada.email).exit_code == 0
    assert [skills_ref.validate(folder) for folder in (tmp_path / "strict").iterdir()] == [[]] * len(originals)
