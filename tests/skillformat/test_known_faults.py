"""Faults that other products have shipped in reading and writing skill files."""

import pytest

from skillhub.skillformat import edit, export_files, lint_tools, parse
from tests.skillformat.sources import imported_again, items_in, meaning, skill_text, validator_errors, zip_of


@pytest.mark.parametrize(("mark", "newline"), [("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_a_file_saved_on_windows_reads_the_same_by_every_route(mark: str, newline: str) -> None:
    clean = skill_text(fields="allowed-tools:\n  - scale", body="Lift.\nWeigh.")
    saved = mark + clean.replace("\n", newline)
    sources = [{"bees.md": saved}, {"a/SKILL.md": saved}, {"a.zip": zip_of({"SKILL.md": saved})}]
    for skill in [parse(saved), *(items_in(source)[0].skill for source in sources)]:
        assert (meaning(skill), skill.text) == (meaning(parse(clean)), saved)


def test_an_unquoted_colon_loads_and_an_unreadable_neighbour_is_named() -> None:
    text = skill_text(fields="allowed-tools: scale").replace("Keeps bees.", "Keeps bees: feeding, swarms")
    failure, found = items_in({"a/SKILL.md": "\n---\nname: a", "b/SKILL.md": text})
    assert (failure.path, failure.problem.line) == ("a/SKILL.md", 2)
    assert (found.skill.description, found.skill.tools) == ("Keeps bees: feeding, swarms", ("scale",))
    assert [warning.line for warning in found.skill.warnings] == [3]
    assert b'"Keeps bees: feeding, swarms"' in export_files(text, {}, slug="b", strict=True).files["SKILL.md"]


@pytest.mark.parametrize(("marker", "expected"), [(">-", "Keeps bees."), ("|", "Keeps\nbees.")])
def test_a_block_description_is_its_text_and_survives_export(marker: str, expected: str) -> None:
    text = skill_text().replace("Keeps bees.", f"{marker}\n  Keeps\n  bees.")
    exported = export_files(text, {}, slug="apiary", strict=True)
    assert parse(text).description == imported_again(exported).skill.description == expected
    assert validator_errors(exported) == []


@pytest.mark.parametrize("tools", [" scale pail", " scale, pail", " [scale, pail]", "\n  - scale\n  - pail"])
def test_every_spelling_of_a_tool_list_agrees(tools: str) -> None:
    assert parse(skill_text(fields=f"allowed-tools:{tools}")).tools == ("scale", "pail")


def test_a_tool_with_spaces_is_one_unknown_tool() -> None:
    skill = parse(skill_text(fields="allowed-tools: Bash(weigh hive *) scale"))
    assert skill.tools == ("Bash(weigh hive *)", "scale")
    assert ["grants nothing" in problem.message for problem in lint_tools(skill, ["scale"])] == [True]


@pytest.mark.parametrize("folders", [[""], ["bees/"], ["repo-main/skills/bees/", "repo-main/skills/wasps/"]])
def test_a_finder_zip_gives_each_real_skill_once(folders: list[str]) -> None:
    files = {}
    for folder in folders:
        files |= {f"{folder}SKILL.md": skill_text(), f"{folder}ref/": "", f"{folder}ref/feed.md": "Syrup."}
        files |= {f"__MACOSX/{folder}._SKILL.md": b"\0\5", f"{folder}.DS_Store": b"\0", f"{folder}._ref": b"\0"}
    found = [(item.path, item.files, item.warnings) for item in items_in({"a.zip": zip_of(files)})]
    assert found == [(f"a.zip/{folder}SKILL.md", {"ref/feed.md": b"Syrup."}, ()) for folder in folders]


@pytest.mark.parametrize("strict", [False, True])
def test_chinese_names_keep_their_own_slugs_and_folders(strict: bool) -> None:
    names = ["养蜂日志", "采蜜安排"]
    items = items_in({f"{number}/SKILL.md": skill_text(name) for number, name in enumerate(names)})
    assert [export_files(item.skill.text, {}, slug=item.slug, strict=strict).folder for item in items] == names


@pytest.mark.parametrize("strict", [False, True])
def test_unknown_keys_and_restrictions_survive_an_edit_and_an_export(strict: bool) -> None:
    text = skill_text(fields="license: MIT\nx-owner: orchard\ndisable-model-invocation: true")
    edited = edit(text, name="apiary", description="Keeps bees.", instructions="Count the boxes.", tools=[])
    assert edited == text.replace("frames", "boxes")
    skill = imported_again(export_files(edited, {}, slug="apiary", strict=strict)).skill
    assert (skill.model_invocable, skill.user_invocable) == (False, True)
    assert all(word in skill.text for word in ("MIT", "x-owner", "orchard"))
