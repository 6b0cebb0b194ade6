"""`skillhub check` and `skillhub import`."""

import json
import os
import subprocess
import sys

import pytest

from skillhub.library.access import visible_skills
from tests.support.files import zipped
from tests.transfer.samples import ANYLM, BROKEN, lay_out, skill
from tests.transfer.steps import library, run

TRIP = "---\nname: Trip Plan\ndescription: Plans: all.\nallowed-tools: web-fetch Bash\nexamples: [To Rome]\n---\nGo.\n"


def checked(*paths):
    return [json.loads(line) for line in run("check", "--json", *paths).stdout.splitlines()]


@pytest.mark.parametrize("text", [TRIP, "\ufeff" + TRIP.replace("\n", "\r\n")], ids=["unix", "windows"])
@pytest.mark.parametrize("given", ["", "trip", "trip/SKILL.md"])
def test_check_gives_the_public_fields(tmp_path, text, given):
    (line,) = checked(lay_out(tmp_path, {"trip/SKILL.md": text}) / given)
    warnings = " ".join(line.pop("warnings"))
    assert line == {
        "path": f"{tmp_path}/trip/SKILL.md",
        "name": "Trip Plan",
        "slug": "trip-plan",
        "description": "Plans: all.",
        "instructions": "Go.",
        "tools": ["web-fetch", "Bash"],
        "examples": ["To Rome"],
        "errors": [],
    }
    assert 'Line 4: There is no tool named "Bash"' in warnings
    assert "Line 2: Other agents need a name" in warnings


def test_check_fails_only_on_errors_and_goes_through_everything(tmp_path):
    lay_out(tmp_path, {"bad.md": BROKEN, "a.zip": zipped({"trip/SKILL.md": TRIP}), "none/a.png": "", "none/b.png": ""})
    assert run("check", tmp_path / "a.zip").exit_code == 0
    paths = [tmp_path / name for name in ("bad.md", "gone", "none", "a.zip")]
    result = run("check", *paths)
    assert result.exit_code == 1
    for start in ("bad.md:5: error: This is not UTF-8", "gone: error: ", "none: error: No skill was found"):
        assert f"{tmp_path}/{start}" in result.stdout
    assert f"{tmp_path}/a.zip/trip/SKILL.md:4: warning: " in result.stdout
    assert [bool(line["errors"]) for line in checked(*paths)] == [True, True, True, False]


def test_check_knows_the_tools_that_come_with_a_skill(tmp_path):
    (line,) = checked(lay_out(tmp_path, ANYLM))
    assert "no tool named" not in str(line["warnings"])


def test_nothing_in_a_file_or_its_name_acts_on_the_terminal(ada, tmp_path):
    text = skill("a", "\x1b]0;x\x07 \x9b2J", more='allowed-tools: ["\\e[2J"]\n')
    folder = lay_out(tmp_path / "in", {"\x1b[2J\nx\udcff/SKILL.md": text})
    for command in (["check", folder], ["check", "--json", folder], ["import", folder, "--user", ada.email]):
        lines = run(*command).output.split("\n")
        assert all(line.isprintable() and not line.startswith("x") for line in lines)
    assert list(library(ada)) == ["a"]


def test_check_needs_no_settings_and_reads_a_pipe(tmp_path):
    environment = os.environ | {"SKILLHUB_DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": "unusable"}
    command = [sys.executable, "-m", "skillhub", "check", "--json", "/dev/stdin"]
    result = subprocess.run(command, input=TRIP, env=environment, capture_output=True, text=True, check=True)
    assert json.loads(result.stdout)["name"] == "Trip Plan"
    assert list(tmp_path.iterdir()) == []


def test_import_reports_each_failure_and_takes_the_rest(ada, tmp_path):
    lay_out(tmp_path, {"bad/SKILL.md": BROKEN, "good/SKILL.md": TRIP})
    result = run("import", tmp_path / "gone", tmp_path, "ftp://s3cret", "--user", ada.email)
    assert (result.exit_code, list(library(ada))) == (1, ["trip-plan"])
    assert f"{tmp_path}/bad/SKILL.md:5: error: " in result.stderr
    assert f"{tmp_path}/good/SKILL.md:4: warning: " in result.stderr
    assert "1 added, 3 failed." in result.stdout
    assert "s3cret" not in result.output


def test_import_again_updates_and_enable_switches_on_even_the_unchanged(ada, tmp_path):
    def switched_on():
        return [each.slug for each in visible_skills(ada).filter(enabled=True)]

    run("import", lay_out(tmp_path, {"a/SKILL.md": skill("a"), "b/SKILL.md": skill("b")}), "--user", ada.email)
    assert switched_on() == []
    lay_out(tmp_path, {"b/SKILL.md": skill("b", "New."), "c/SKILL.md": skill("c")})
    result = run("import", tmp_path / "a", tmp_path / "b/SKILL.md", tmp_path / "c", "--user", ada.email, "--enable")
    assert result.stdout == "1 added, 1 updated, 1 unchanged.\n"
    assert switched_on() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("choice", "expected"), [("keep-both", ["One.", "Two."]), ("replace", ["Two."]), ("skip", ["One."])]
)
def test_import_can_be_told_what_to_do_on_a_clash(ada, tmp_path, choice, expected):
    lay_out(tmp_path, {"1/SKILL.md": skill("a", "One."), "2/SKILL.md": skill("a", "Two.")})
    result = run("import", tmp_path, "--user", ada.email, "--on-clash", choice)
    assert list(library(ada).values()) == [skill("a", body) for body in expected]
    assert "2/SKILL.md: note: " in result.stderr


def test_import_follows_no_link_and_says_so(ada, tmp_path):
    outside = lay_out(tmp_path / "outside", {"SKILL.md": skill("outside"), "key": "s3cret"})
    folder = lay_out(tmp_path / "in", {"a/SKILL.md": skill("a")})
    for name, target in {"a/key": outside / "key", "a/up": tmp_path, "linked": outside, "alias": "a"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "a/pipe")
    result = run("import", folder, "--user", ada.email)
    assert (list(library(ada)), visible_skills(ada).get(slug="a").version.manifest) == (["a"], {})
    assert '"up", "key", "pipe"' in result.stderr
    assert "linked/SKILL.md: error: This file is a link" in result.stderr
    assert "1 added, 1 failed." in result.stdout
    assert run("import", folder / "linked", "--user", ada.email).exit_code == 0
