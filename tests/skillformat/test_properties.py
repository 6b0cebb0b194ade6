from dataclasses import replace
from typing import Any

import yaml
from hypothesis import given, reject
from hypothesis import strategies as st

from skillhub.skillformat import SkillFile, SkillFileError, compose, edit, export_files, lint_tools, parse
from tests.skillformat.sources import imported_again, meaning, repeatable, validator_errors

SYNTAX = [
    *"\n\n\n \t\"'`\\#:-[]{}|>&*!é字\x85\u2028\ufeff",
    *["---", "...", "```", "# ", "## ", "- ", ": ", "  ", "word", "no", "## Tools", "## Rules", "- `saw`"],
    *["name: ", "description: ", "allowed-tools:", "examples:"],
]
CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0\r")
TEXT = st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join) | st.text(CHARACTERS, max_size=20)
VALUE = TEXT.map(str.strip)
VALUES = st.fixed_dictionaries(
    {
        "name": TEXT.map(lambda text: " ".join(f"a{text}".split())),
        "description": VALUE,
        "instructions": VALUE,
        "tools": st.lists(st.sampled_from(["saw", "awl"]) | VALUE.filter(bool), max_size=3, unique=True).map(tuple),
    }
).filter(lambda values: values["description"] or values["instructions"])

KEPT = ["# a comment", "x-shelf: [1.10, no]", "user-invocable: false"]
FIELDS = st.tuples(
    st.sampled_from(["name: Shed", "NAME: 'Shed' # short", "name:Shed"]),
    st.sampled_from(["", "description: Lends: tools", "description: |\n  Lends\n\n  tools\n", "description:"]),
    st.sampled_from(["", "allowed-tools: saw awl", "allowed-tools:\n- saw\n- awl", "allowed-tools: [\n  saw,\n]"]),
    *map(st.just, KEPT),
).flatmap(st.permutations)
FRONTMATTER_FORM = st.builds(lambda fields, body: "\n".join(["---", *fields, "---", "Lend.", body]), FIELDS, TEXT)
SECTIONS = st.lists(st.sampled_from(["## Rules\nLend.", "## Tools\n- `saw`: cuts\n- awl", "## Care\nOil.", ""]))
HEADING_FORM = SECTIONS.map(lambda sections: "\n".join(["# Shed", "Lends.", *sections]))
FILES = st.builds(
    lambda text, start, newline: start + text.replace("\n", newline),
    FRONTMATTER_FORM | HEADING_FORM,
    st.sampled_from(["", "\ufeff", "  "]),
    st.sampled_from(["\n", "\r\n"]),
)


def values_of(skill: SkillFile) -> dict[str, Any]:
    return {field: getattr(skill, field) for field in ("name", "description", "instructions", "tools")}


@repeatable
@given(VALUES)
def test_what_is_composed_reads_back(values: dict[str, Any]) -> None:
    assert values_of(parse(compose(**values))) == values


@repeatable
@given(FILES, VALUES, st.sets(st.sampled_from(["name", "description", "instructions", "tools"])))
def test_what_is_edited_reads_back_and_the_rest_is_kept(text: str, new: dict[str, Any], fields: set[str]) -> None:
    old = values_of(parse(text))
    values = old | {field: new[field] for field in fields}
    if not values["description"] and not values["instructions"]:
        return
    edited = edit(text, **values)
    assert values_of(parse(edited)) == values
    assert (edited == text) == (values == old)
    assert [line for line in edited.splitlines() if line in KEPT] == [
        line for line in text.splitlines() if line in KEPT
    ]
    if "\r\n" in text:
        assert "\n" not in edited.replace("\r\n", "")


@repeatable
@given(st.sampled_from(["{}{}", "---\n{}\n---\n{}", "---\nname: a\nallowed-tools:{}\n---\nb{}"]), TEXT, TEXT, VALUES)
def test_any_text_is_refused_or_can_be_edited(shape: str, first: str, second: str, values: dict[str, Any]) -> None:
    text = shape.format(first, second)
    try:
        skill = parse(text, "shed")
    except SkillFileError:
        return
    lint_tools(skill, ["saw"])
    assert edit(text, **values_of(skill), fallback_name="shed") == text
    assert values_of(parse(edit(text, **values))) == values


KEYS = st.sampled_from(["title", "license", "compatibility", "metadata", "triggers", "argument-hint", "skillhub-tools"])
DATA = st.recursive(TEXT, lambda data: st.lists(data, max_size=2) | st.dictionaries(KEYS | TEXT, data), max_leaves=3)
LONG = st.sampled_from(["", "Lends tools. " * 90])


@st.composite
def skills(draw: st.DrawFn) -> str:
    values = draw(VALUES)
    fields = {"name": values["name"], "description": values["description"] + draw(LONG)}
    fields |= {"allowed-tools": list(values["tools"])} | draw(st.dictionaries(KEYS, DATA, max_size=3))
    return f"---\n{yaml.safe_dump(fields, default_flow_style=draw(st.booleans()))}---\n{values['instructions']}"


@repeatable
@given(skills() | FILES, TEXT, VALUES)
def test_a_strict_export_is_valid_reads_back_and_can_be_edited(text: str, slug: str, new: dict[str, Any]) -> None:
    try:
        skill = parse(text)
    except SkillFileError:
        reject()
    exported = export_files(text, {}, slug=slug, strict=True)
    assert validator_errors(exported) == []
    again = imported_again(exported).skill
    assert (meaning(again), again.portability) == (meaning(skill), ())
    assert meaning(parse(edit(again.text, **new))) == replace(meaning(skill), **new)
