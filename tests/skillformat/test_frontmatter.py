from dataclasses import replace

import pytest
import yaml

from skillhub.skillformat import SkillFile, parse
from skillhub.skillformat.reading import yamltext

GARDEN = """\
---
name: Garden Log
description: Records what was sown and when.
type: device
version: "2.0"
icon: leaf
requires-time-anchor: true
chip_prompt: What did I sow last week?
allowed-tools:
  - bed-read
  - bed_write
triggers:
  - seedling
  - 播种
examples:
  - query: "Note that I planted leeks"
    scenario: "Adding"
  - query: When is the garlic ready?
side_effects:
  level: write
---

# Garden Log

Ask which bed:
    north or south
"""


def with_fields(fields: str) -> SkillFile:
    return parse(f"---\nname: kiln\ndescription: Plans firings.\n{fields}\n---\nAsk for the cone.\n")


def described(lines: str) -> SkillFile:
    return parse(f"---\nname: kiln\n{lines}\nallowed-tools: [timer]\n---\nAsk for the cone.\n")


def test_every_field_is_read_without_a_warning() -> None:
    assert parse(GARDEN) == SkillFile(
        text=GARDEN,
        name="Garden Log",
        description="Records what was sown and when.",
        instructions="# Garden Log\n\nAsk which bed:\n    north or south",
        tools=("bed-read", "bed_write"),
        examples=("Note that I planted leeks", "When is the garlic ready?", "What did I sow last week?"),
        chip=("What did I sow last week?", ""),
        triggers=("seedling", "播种"),
        requires_time_anchor=True,
        declared_type="device",
    )


SAVED_AS = {
    "byte-order mark": "\ufeff" + GARDEN,
    "Windows": "\ufeff" + GARDEN.replace("\n", "\r\n"),
    "old Mac": GARDEN.replace("\n", "\r"),
    "blank lines first": "\n  \n" + GARDEN,
    "opening indented": "   " + GARDEN,
    "all indented": "".join("    " + line for line in GARDEN.splitlines(keepends=True)),
    "both fences indented": GARDEN.replace("---", "  ---"),
    "spaces after fences": GARDEN.replace("---", "---  "),
    "capital keys": GARDEN.replace("name:", "NAME:").replace("allowed-t", "Allowed_T").replace("query", "Query"),
    "no last line end": GARDEN.rstrip(),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=list(SAVED_AS))
def test_the_way_a_file_was_saved_changes_only_its_text(text: str) -> None:
    assert parse(text) == parse(text.encode()) == replace(parse(GARDEN), text=text)


def test_no_break_spaces_from_a_web_page_are_repaired() -> None:
    skill = parse(GARDEN.replace("  - ", "\xa0 -\xa0").replace("query: ", "query:\xa0"))
    assert [warning.line for warning in skill.warnings] == [10]
    assert replace(skill, text=GARDEN, warnings=()) == parse(GARDEN)


def test_the_python_loader_agrees_with_the_c_one(monkeypatch: pytest.MonkeyPatch) -> None:
    expected = parse(GARDEN)
    monkeypatch.setattr(yamltext, "_LOADER", yaml.SafeLoader)
    assert parse(GARDEN) == expected


@pytest.mark.parametrize("word", ["1.10", "no", "0123456", "null", "2031-02-03"])
def test_scalars_are_text(word: str) -> None:
    skill = parse(f"---\nname: {word}\ndescription: {word}\ntriggers: [{word}]\n---\n")
    assert (skill.name, skill.description, skill.triggers) == (word, word, (word,))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("description: >-\n  Plans\n  firings.", "Plans firings."),
        ("description: |\n  Plans\n  ---\n  firings.", "Plans\n---\nfirings."),
        ("description: 'Plans --- firings' # short", "Plans --- firings"),
    ],
)
def test_valid_yaml_needs_no_repair(lines: str, expected: str) -> None:
    skill = described(lines)
    assert (skill.description, skill.tools, skill.warnings) == (expected, ("timer",), ())


REPAIRS = {
    "colon": ("description: Plans firings: bisque, glaze", "Plans firings: bisque, glaze"),
    "colon on a later line": ("description: Plans firings\n  such as: raku", "Plans firings such as: raku"),
    "taken for a map": ("description:\n  Use when: firing", "Use when: firing"),
    "taken for a list": ("description: [draft]", "[draft]"),
    "at sign": ("description: @potters only", "@potters only"),
    "emphasis": ("description: *Hot work* only", "*Hot work* only"),
    "exclamation mark": ("description: !careful it is hot", "!careful it is hot"),
    "backticks": ("description: `Plans firings`", "Plans firings"),
    "two code spans": ("description: `fire` or `cool`", "`fire` or `cool`"),
    "apostrophe": ("description: 'The potter's aide'", "The potter's aide"),
    "unclosed quote": ('description: "Plans firings', "Plans firings"),
    "leading quotation": ('description: "Cone" means heat', '"Cone" means heat'),
    "backslash": ('description: "Reads C:\\kiln"', "Reads C:\\kiln"),
    "JSON emoji": ('description: "Hot \\ud83d\\udd25"', "Hot 🔥"),
    "no space": ("description:Plans firings", "Plans firings"),
    "wide colon": ("description：安排烧窑", "安排烧窑"),
    "wrapped without indent": ("description: Plans\nfirings", "Plans firings"),
    "text after the marker": ("description: > Plans\n  firings", "Plans firings"),
    "joined field": ("description: 安排烧窑。license: MIT", "安排烧窑。"),
    "cut by a comment": ("description: Fires kiln #2", "Fires kiln"),
}


@pytest.mark.parametrize(("lines", "expected"), REPAIRS.values(), ids=list(REPAIRS))
def test_a_mistake_is_reported_and_stays_in_its_field(lines: str, expected: str) -> None:
    skill = described(lines)
    assert (skill.name, skill.description, skill.tools) == ("kiln", expected, ("timer",))
    assert [warning.line for warning in skill.warnings] == [3]


@pytest.mark.parametrize("value", [" a_b c", " a_b, c", " [a_b, c]", "\n- a_b\n- c", "\n  - a_b\n  -\n  - c\n  - c"])
def test_tool_lists_in_every_style(value: str) -> None:
    skill = with_fields(f"allowed-tools:{value}")
    assert (skill.tools, skill.warnings) == (("a_b", "c"), ())


@pytest.mark.parametrize("value", [" [a_b, c", "[a_b, c]", "\n\t- a_b\n\t- c", "\n   - a_b\n  - c", " - a_b\n  - c"])
def test_a_broken_tool_list_is_repaired(value: str) -> None:
    skill = with_fields(f"allowed-tools:{value}")
    assert (skill.tools, len(skill.warnings)) == (("a_b", "c"), 1)


def test_brackets_hold_a_tool_together() -> None:
    assert with_fields("allowed-tools: Bash(git log, -n *) timer").tools == ("Bash(git log, -n *)", "timer")


@pytest.mark.parametrize("value", ["", "[]", "none", "~"])
def test_an_empty_tool_list(value: str) -> None:
    assert with_fields(f"allowed-tools: {value}").tools == ()


def test_disallowed_tools_are_subtracted_under_any_spelling() -> None:
    skill = with_fields("allowed-tools: web-fetch Kiln-Start timer\ndisallowed-tools: [http_fetch, kiln_start]")
    assert skill.granted_tools == ("timer",)


def test_a_broken_example_is_repaired() -> None:
    skill = with_fields("examples:\n  - query: Fire this: a vase\n    scenario: x\n  - Is it cool yet?")
    assert (skill.examples, len(skill.warnings)) == (("Fire this: a vase", "Is it cool yet?"), 1)


@pytest.mark.parametrize(
    ("fields", "attribute", "expected"),
    [
        ("disable-model-invocation: Yes", "model_invocable", False),
        ("user-invocable: 0", "user_invocable", False),
        ("type: content", "keep_active", False),
        ("type: content\nhistory: {keep-active-skill: on}", "keep_active", True),
        ("history:\n  keep_active_skill: false", "keep_active", False),
        ("argument-hint: [cone] # optional", "argument_hint", "[cone]"),
        ("when_to_use: Before a firing", "when_to_use", "Before a firing"),
        ("triggers: bisque, glaze firing", "triggers", ("bisque", "glaze firing")),
    ],
)
def test_settings(fields: str, attribute: str, expected: object) -> None:
    skill = with_fields(fields)
    assert (getattr(skill, attribute), skill.warnings) == (expected, ())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("user-invocable: perhaps", "Write true or false"),
        ("tools: timer", 'Did you mean "allowed-tools"'),
        ("alowed-tools: timer", 'Did you mean "allowed-tools"'),
        ("allowed-tools:\n  - timer: counts down", "could not be read"),
        ("Name: oven", "also set on line 2"),
        ("hooks:\n  Stop: vent", "never runs hooks"),
        ("notes:\n    a: b\n  c: d", "not valid YAML"),
    ],
)
def test_what_has_no_effect_is_reported(fields: str, expected: str) -> None:
    skill = with_fields(fields)
    (warning,) = skill.warnings
    assert (skill.name, skill.tools, warning.line) == ("kiln", (), 4)
    assert expected in warning.message


@pytest.mark.parametrize("command", ["Now: !`date`", "```!\ndate\n```"])
def test_inline_commands_are_kept_and_flagged(command: str) -> None:
    skill = parse(f"---\nname: kiln\ndescription: Fires.\n---\nShout `hot!` or `cold`.\n{command}")
    (warning,) = skill.warnings
    assert skill.instructions.endswith(command)
    assert str(warning).startswith("Line 6: Skillhub never runs")


def test_noise_is_cut_without_hiding_hooks() -> None:
    skill = with_fields("".join(f"k{n}: a: b\n" for n in range(60)) + "hooks: vent")
    assert len(skill.warnings) < 30
    assert "hooks" in skill.warnings[-1].message


def test_a_missing_name_and_description_fall_back_with_warnings() -> None:
    skill = parse("---\n---\n# Kiln\n\nPlans\nfirings.\n\nMore.", "pottery")
    assert (skill.name, skill.description, len(skill.warnings)) == ("pottery", "Plans firings.", 2)
