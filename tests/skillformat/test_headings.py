from dataclasses import replace

import pytest

from skillhub.skillformat import SkillFile, parse

BAKERY = """\
# Bakery Orders
Takes bread orders.

Knows the ovens.

## Instructions
- Ask for the day.
  - Closed on Mondays.

```sh
## Tools
# not a title
```

## Tools
- `list_loaves`: What is on the shelf.
* place-order
- timer: counts down

## Allergies
Always ask.

## Rules

Be brief.
"""


def test_every_part_is_read_without_a_warning() -> None:
    assert parse(BAKERY) == SkillFile(
        text=BAKERY,
        name="Bakery Orders",
        description="Takes bread orders.\nKnows the ovens.",
        instructions=(
            "- Ask for the day.\n  - Closed on Mondays.\n\n```sh\n## Tools\n# not a title\n```\n\n"
            "## Allergies\nAlways ask.\n\nBe brief."
        ),
        tools=("list_loaves", "place-order", "timer"),
    )


SAVED_AS = {
    "Windows": "\ufeff" + BAKERY.replace("\n", "\r\n"),
    "blank lines first": "\n\n     " + BAKERY,
    "all indented": "".join("\t" + line for line in BAKERY.splitlines(keepends=True)),
    "other letter case": BAKERY.replace("Instructions", "INSTRUCTIONS:").replace("## Tools\n-", "## capabilities\n-"),
    "closed title": BAKERY.replace("Orders", "Orders #"),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=list(SAVED_AS))
def test_the_way_a_file_was_saved_changes_only_its_text(text: str) -> None:
    assert parse(text) == replace(parse(BAKERY), text=text)


def test_a_file_without_a_title_takes_the_fallback_name() -> None:
    skill = parse("Weigh the flour.", "scales")
    assert (skill.name, skill.instructions) == ("scales", "Weigh the flour.")
    assert "no name" in skill.warnings[0].message


@pytest.mark.parametrize(
    "line", ["- Slice the loaf thinly", "- Self-raising flour is fine", "Never use `sell_all` here."]
)
def test_a_sentence_in_the_tool_list_grants_nothing_and_is_reported(line: str) -> None:
    skill = parse(f"# Bakery\nBakes.\n## Tools\nUse these:\n- `timer`\n{line}\n")
    assert (skill.tools, [warning.line for warning in skill.warnings]) == (("timer",), [6])


def test_an_unclosed_code_block_is_reported() -> None:
    skill = parse("# Bakery\nBakes.\n## Rules\n```\n## Tools\n- `timer`\n")
    assert (skill.tools, [warning.line for warning in skill.warnings]) == ((), [4])


@pytest.mark.parametrize(
    "top",
    [
        "**Level:** Easy\n**Shelf**: Bread\n\n---\n\n## About\n\nBakes rye.",
        "[![ovens](a.svg)](b)\n- __Level:__ Easy\n\nBakes rye.",
        "**Level:** Easy\n**Summary:** Bakes rye.",
    ],
)
def test_labels_and_badges_are_instructions_and_not_the_description(top: str) -> None:
    skill = parse(f"# Bakery\n\n{top}\n\n## Rules\nBe brief.")
    assert skill.description == "Bakes rye."
    assert "Easy" in skill.instructions


@pytest.mark.parametrize("line", ["**Use when:** someone orders bread", "**Note:** it only bakes rye."])
def test_a_labelled_sentence_can_be_the_description(line: str) -> None:
    assert parse(f"# Bakery\n{line}").description == line
