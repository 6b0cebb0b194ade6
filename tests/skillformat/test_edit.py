from typing import Any

import pytest
import yaml

from skillhub.skillformat import SkillFileError, compose, edit, parse

FRONTMATTER = """\
---
# Ask the harbour office before changing this.
license: MIT
Name: Ferry  # shown on tickets
description: >
  Books ferry
  crossings.

allowed-tools:
    # Reading
    - timetable  # cached
    - 'book'
x-owner: harbour
disable-model-invocation: true
---

Ask for the port.
"""

HEADINGS = """\
# Ferry
Books crossings.

## Rules
Ask for the port.

## Tools
- `timetable`: Lists sailings.
- `book`: Holds a seat.

## Weather
Mention storms.
"""


def change(text: str, **changes: Any) -> str:
    skill = parse(text)
    values = {field: getattr(skill, field) for field in ("name", "description", "instructions", "tools")}
    return edit(text, **values | changes)


EDITS: dict[str, tuple[str, dict[str, Any], str, str]] = {
    "nothing": (FRONTMATTER, {}, "", ""),
    "only a browser's line ends": (FRONTMATTER, {"instructions": "Ask for the port.\r\n"}, "", ""),
    "name": (FRONTMATTER, {"name": "Boat"}, "Name: Ferry", "Name: Boat"),
    "description": (FRONTMATTER, {"description": "Use: often"}, ">\n  Books ferry\n  crossings.", '"Use: often"'),
    "instructions": (FRONTMATTER, {"instructions": "Ask for the pier."}, "port", "pier"),
    "a tool added": (FRONTMATTER, {"tools": ["timetable", "book", "pay"]}, "'book'\n", "'book'\n    - pay\n"),
    "a tool removed": (FRONTMATTER, {"tools": ["timetable"]}, "    - 'book'\n", ""),
    "every tool removed": (
        FRONTMATTER,
        {"tools": []},
        ":\n    # Reading\n    - timetable  # cached\n    - 'book'\n",
        ": []\n    # Reading\n",
    ),
    "no heading": (HEADINGS, {}, "", ""),
    "title": (HEADINGS, {"name": "Boat"}, "# Ferry", "# Boat"),
    "text under the title": (HEADINGS, {"description": "Sails."}, "Books crossings.", "Sails."),
    "a later section": (HEADINGS, {"instructions": "Ask for the port.\n\n## Weather\nMention fog."}, "storms", "fog"),
    "a bullet replaced": (HEADINGS, {"tools": ["timetable", "pay"]}, "`book`: Holds a seat.", "`pay`"),
    "bullets swapped": (
        HEADINGS,
        {"tools": ["book", "timetable"]},
        "- `timetable`: Lists sailings.\n- `book`: Holds a seat.",
        "- `book`: Holds a seat.\n- `timetable`: Lists sailings.",
    ),
}


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")], ids=["Unix", "Windows"])
@pytest.mark.parametrize(("text", "changes", "old", "new"), EDITS.values(), ids=list(EDITS))
def test_only_what_changed_changes(
    text: str, changes: dict[str, Any], old: str, new: str, bom: str, newline: str
) -> None:
    assert change(bom + text.replace("\n", newline), **changes) == bom + text.replace(old, new).replace("\n", newline)


@pytest.mark.parametrize("changes", [{"instructions": "## Tools\n- `oars`"}, {"description": "Sails.\n\nOften."}])
def test_heading_form_is_converted_when_it_cannot_hold_the_values(changes: dict[str, Any]) -> None:
    skill = parse(change(HEADINGS, **changes))
    assert skill.text.startswith("---\n")
    assert skill.tools == ("timetable", "book")
    assert {field: getattr(skill, field) for field in changes} == changes


def test_heading_form_gains_the_sections_it_lacks() -> None:
    edited = change("# Ferry\nSails.", instructions="Wave.", tools=["horn"])
    assert edited == "# Ferry\nSails.\n\n## Instructions\nWave.\n\n## Tools\n- `horn`\n"


def test_a_field_that_ran_into_the_description_is_kept() -> None:
    edited = change("---\nname: ferry\ndescription: 渡轮。license: MIT\n---\n", description="Sails.")
    assert edited == "---\nname: ferry\ndescription: Sails.\nlicense: MIT\n---\n"


def test_frontmatter_in_braces_keeps_its_other_fields() -> None:
    edited = change('---\n{"name": "ferry", "description": "Sails.", "user-invocable": false}\n---\nWave.', name="boat")
    assert (parse(edited).name, parse(edited).user_invocable) == ("boat", False)


def test_a_nameless_file_gains_a_name_unless_it_is_the_fallback() -> None:
    text = "---\ndescription: Sails.\n---\n"
    values: dict[str, Any] = {"name": "ferry", "description": "Sails.", "instructions": "", "tools": []}
    assert edit(text, **values, fallback_name="ferry") == text
    assert parse(edit(text, **values)).name == "ferry"


def test_values_that_make_no_skill_are_refused() -> None:
    with pytest.raises(SkillFileError, match="no letter or digit"):
        change(FRONTMATTER, name="?")


def test_compose_writes_what_a_person_would() -> None:
    text = compose(name="Ferry", description="Books crossings.", instructions="Wave.", tools=["book"])
    assert text == "---\nname: Ferry\ndescription: Books crossings.\nallowed-tools:\n  - book\n---\n\nWave.\n"


@pytest.mark.parametrize("value", ["no", "1.10", "a ---- b", "a: b", "a #b", 'say "hi"\\', "a\nb"])
def test_other_yaml_readers_agree_with_compose(value: str) -> None:
    frontmatter = compose(name="Ferry", description=value, instructions="", tools=[]).split("---")[1]
    assert yaml.safe_load(frontmatter) == {"name": "Ferry", "description": value}
