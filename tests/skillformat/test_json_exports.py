import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillhub.skillformat import Failure, Found, FoundTool
from tests.skillformat.sources import as_windows_saves, items_in, repeatable, skill_text

SKILL = {"id": "s_7", "name": "Tide Desk", "description": "", "instructions": "## Tools\nAsk.", "toolNames": ["tides"]}
TOOL = {
    "name": "tides",
    "description": "High water.",
    "kind": "http",
    "method": "get",
    "url": "https://tides.example/{port}",
    "params": [{"name": "port", "description": "Its code", "required": True}],
}
WEB_UI = {"id": "bees", "name": "Bee Yard", "description": "Runs the yard.", "is_active": True}


def with_files(*files: dict, text: str = "Count.") -> dict:
    return WEB_UI | {"files": [{"path": "SKILL.md", "content": text}, *files]}


def test_anylm_tools_come_before_the_skills_that_list_them() -> None:
    shell = {"name": "sweep", "kind": "shell", "command": "true"}
    tool, command, found = items_in({"a.json": {"custom": [SKILL]}, "b.json": {"custom": [TOOL, shell]}})
    properties = {"port": {"type": "string", "description": "Its code"}}
    schema = {"type": "object", "properties": properties, "required": ["port"]}
    assert tool == FoundTool("b.json#1", "tides", "High water.", "GET", TOOL["url"], schema)
    assert (command.name, command.command) == ("sweep", "true")
    assert (found.slug, found.skill.tools, found.skill.instructions) == ("tide-desk", ("tides",), "## Tools\nAsk.")
    assert "s_7" in found.skill.text


@pytest.mark.parametrize(
    ("change", "expected"),
    [({"url": "https://tides.example"}, "never sent"), ({"params": []}, "added"), ({"risky": True}, "risky")],
)
def test_a_tool_that_will_act_differently_says_so(change: dict, expected: str) -> None:
    (tool,) = items_in({"tools": {"custom": [TOOL | change]}})
    assert [expected in warning.message for warning in tool.warnings] == [True]


@pytest.mark.parametrize("export", [WEB_UI | {"content": "# Hives\nCount."}, [with_files(text="# Hives\nCount.")]])
def test_open_webui_text_without_frontmatter_is_all_instructions(export: object) -> None:
    (found,) = items_in({"export.txt": as_windows_saves(json.dumps(export, indent=2).encode()), "README.md": ""})
    assert (found.slug, found.skill.name, found.skill.description) == ("bees", "Bee Yard", "Runs the yard.")
    assert (found.skill.instructions, found.warnings, found.skill.warnings) == ("# Hives\nCount.", (), ())


def test_the_objects_name_and_description_win_and_nothing_is_lost_in_silence() -> None:
    image = {"path": "art/bee.png", "content": "AAEC", "encoding": "base64"}
    export = with_files(image, text=skill_text(fields="allowed-tools: scale # grams"))
    more = {"content": "Older text.", "meta": {"tags": ["outdoors"], "i18n": {"fr": {"name": "Rucher"}}}}
    (found,) = items_in({"a.json": export | more})
    assert (found.slug, found.skill.name, found.skill.description) == ("apiary", "Bee Yard", "Runs the yard.")
    assert (found.skill.tools, found.files) == (("scale",), {"art/bee.png": b"\0\1\2"})
    assert all(word in found.skill.text for word in ("# grams", "outdoors", "Rucher", "bees"))
    assert [word in str(found.warnings) for word in ('"content"', "Keeps bees.", "i18n")] == [True] * 3


def test_a_skill_file_that_agrees_with_its_object_is_untouched() -> None:
    (found,) = items_in({"a.json": {"id": "apiary", "name": "apiary", "content": skill_text(), "meta": {"tags": []}}})
    assert found.skill.text == skill_text()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (7, "not a JSON object"),
        (WEB_UI | {"files": []}, "neither a SKILL.md"),
        (WEB_UI | {"content": 7}, '"content" must be text'),
        (with_files({"path": "../a", "content": ""}), "leads outside"),
        (with_files({"path": "skill.md", "content": ""}), "more than once"),
        (with_files({"path": "a", "content": "?", "encoding": "base64"}), "not valid base64"),
        (with_files({"path": "a", "content": "", "encoding": "hex"}), '"hex"'),
    ],
)
def test_a_bad_object_spares_the_rest(bad: object, cause: str) -> None:
    failure, found = items_in({"a.json": [bad, with_files()]})
    assert (failure.path, type(found)) == ("a.json#1", Found)
    assert cause in failure.problem.message


@pytest.mark.parametrize("others", [{}, {"README.md": ""}])
def test_a_broken_export_names_the_place(others: dict) -> None:
    (failure,) = items_in({"a.json": '{"custom": [\n{"toolNames": [}'} | others)
    assert "line 2" in failure.problem.message


def test_an_export_pasted_in_a_code_block_is_read() -> None:
    (found,) = items_in({"pasted": f"```json\n{json.dumps({'custom': [SKILL]})}\n```\n"})
    assert found.slug == "tide-desk"


def test_an_export_under_a_comment_is_not_taken_for_instructions() -> None:
    (failure,) = items_in({"a.json": "// Saved on Monday\n" + json.dumps({"custom": [SKILL]})})
    assert "not valid JSON" in failure.problem.message


JSON = st.recursive(
    st.sampled_from([None, True, 1, "", "a", "\0", "---\n", "SKILL.md"]),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.sampled_from(["name", "path", "content"]), values),
    max_leaves=4,
)


@repeatable
@given(st.sampled_from([*SKILL, *TOOL, "files", "content", "meta"]), JSON)
def test_a_field_of_any_shape_gives_an_item(key: str, value: object) -> None:
    exports = [{"custom": [SKILL | {key: value}]}, {"custom": [TOOL | {key: value}]}, with_files() | {key: value}]
    for export in exports:
        (item,) = items_in({"a.json": export})
        assert isinstance(item, Found | FoundTool | Failure)
