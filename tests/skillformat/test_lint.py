import pytest

from skillhub.skillformat import Problem, lint_tools, parse

KNOWN = ["web_search", "http_fetch", "translate", "hive_weigh"]


def lint(fields: str, instructions: str = "Count the bees.") -> list[Problem]:
    return lint_tools(parse(f"---\nname: hive\ndescription: Not a smoker.\n{fields}\n---\n{instructions}"), KNOWN)


def test_any_spelling_of_a_known_tool_passes() -> None:
    assert lint("allowed-tools: Web-Search read-url", "Call web_search, then `http_fetch`.") == []


def test_an_unknown_tool_is_reported_on_its_own_line() -> None:
    typo, alias, stranger = lint("allowed-tools:\n  - hive_wiegh\n  - WebFetch\n  - smoker")
    assert [typo.line, alias.line, stranger.line] == [5, 6, 7]
    assert typo.message.endswith('Did you mean "hive_weigh"?')
    assert alias.message.endswith('Did you mean "http_fetch"?')
    assert "Did you mean" not in stranger.message


@pytest.mark.parametrize(
    "line",
    ["Call hive_weigh, then hive_weigh.", "先调用hive-weigh再回答", "Use `translate`.", "Use the translate tool."],
)
def test_a_tool_that_is_named_but_not_listed_is_reported_once(line: str) -> None:
    assert [problem.line for problem in lint("", f"Be calm.\n{line}")] == [7]


@pytest.mark.parametrize(
    "line", ["Translate it, or translate(s).", "Do a web search.", "Run bin/hive_weigh.py", "See my_hive_weigh_log."]
)
def test_ordinary_words_raise_no_alarm(line: str) -> None:
    assert lint("", line) == []


def test_a_tool_that_is_disallowed_may_be_named() -> None:
    assert lint("disallowed-tools: hive_weigh", "Never call hive_weigh.") == []
