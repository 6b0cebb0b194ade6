import pytest

from skillhub.skillformat import Entry, Failure, discover, edit, lint_tools, parse

HEADINGS = "# Wiki\nReads the wiki.\n\n## Instructions\nRead.\n\n"


@pytest.mark.parametrize(
    ("section", "warning"),
    [
        ("## Tools\n- `http_fetch`, `other`", 'Give "other" a line of its own'),
        ("## Tools of the trade\n- Never call `http_fetch`", "read as the tool list"),
    ],
)
def test_a_list_that_may_be_misread_says_so(section, warning):
    (found,) = parse(HEADINGS + section).warnings
    assert warning in found.message


def test_a_note_on_a_tool_survives_a_rewrite_as_frontmatter():
    text = HEADINGS + "## Tools\n- `http_fetch`: only for our wiki\n- `other`\n"
    values = {"name": "Wiki", "description": "Reads.", "instructions": "A.\n## Rules\nB.", "tools": ["http_fetch"]}
    assert "\n# - `http_fetch`: only for our wiki\n---" in edit(text, **values)


@pytest.mark.parametrize("ban", ["WebFetch", "http-fetch", "HttpFetch"])
def test_a_ban_holds_in_any_spelling_and_is_explained(ban):
    skill = parse(f"---\nname: a\ndescription: b\nallowed-tools: http_fetch\ndisallowed-tools: {ban}\n---\nc")
    assert skill.granted_tools == ()
    assert "in disallowed-tools too" in lint_tools(skill, ["http_fetch"])[0].message


@pytest.mark.parametrize(("chosen", "expected"), [(True, ["a.md", "b.json", "c.json"]), (False, ["b.json"])])
def test_chosen_files_and_broken_exports_are_never_passed_over(chosen, expected):
    files = {"a.md": b"# Plain\nDesc.\n\nDo this.", "b.json": b'{"custom": [{"name": "x"},]}', "c.json": b'{"a": 1}'}
    items = list(discover([Entry(path, len(data), data.__bytes__, is_chosen=chosen) for path, data in files.items()]))
    assert [item.path for item in items] == expected
    assert all(isinstance(item, Failure) for item in items if item.path.endswith(".json"))
