"""The files under evals/."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.skillformat import SkillFileError, parse, parse_bundle
from skillhub.skillformat.cases import writing
from skillhub.skillformat.cases.arguments import as_lines, fits, from_lines
from skillhub.skillformat.cases.reading import CASES_PATH, TRIGGERS_PATH, input_path, read_suite
from skillhub.skillformat.cases.shapes import case_from

TEXT = (
    "---\nname: lockers\ndescription: Rents lockers.\nallowed-tools: [rent]\nexamples: [I need a locker]\n---\nAsk.\n"
)
SKILL = parse(TEXT)
GOOD = {"id": 1, "prompt": "A locker, please", "checks": [{"called": "rent"}]}


def file(*cases):
    return {CASES_PATH: json.dumps({"skill_name": "lockers", "evals": cases}).encode()}


def cases(files):
    return [entry.case for entry in read_suite(SKILL, files).entries if entry.path]


@pytest.mark.parametrize("key", ["expectations", "assertions"])
@pytest.mark.parametrize("statement", ["Names the size", {"text": "Names the size"}])
def test_both_spellings_are_read(key, statement):
    (case,) = cases(file({"id": 1, "prompt": "Hi", "files": [], "expected_output": "A size.", key: [statement]}))
    assert (case.rubric, case.should_trigger) == (("Names the size",), None)


def test_prose_is_judged_only_where_nothing_else_is_expected():
    assert case_from({"prompt": "Hi", "expected_output": "A size."}).rubric == ("A size.",)
    assert case_from(GOOD | {"expected_output": "A size."}).rubric == ()


@pytest.mark.parametrize("before", ["", "\ufeff", "\r\n"])
def test_examples_and_a_trigger_set_of_any_name_are_cases(before):
    queries = json.dumps([{"query": "Lock the door", "should_trigger": False}], indent=1).replace("\n", "\r\n")
    suite = read_suite(SKILL, {"Evals/Near.JSON": (before + queries).encode(), "evals/grading.json": b'{"summary": 1}'})
    found = [(each.case.prompt, each.case.should_trigger) for each in suite.entries]
    assert (found, suite.errors) == ([("I need a locker", True), ("Lock the door", False)], [])
    assert read_suite(replace(SKILL, model_invocable=False), {}).entries == []


BROKEN = [
    ({"prompt": " "}, "prompt: it is empty"),
    ({"prompt": 5}, "prompt: it must be text"),
    ({"id": 1}, "an earlier case has the same id"),
    ({"check": []}, 'did you mean "checks"'),
    ({"checks": {"called": "rent"}}, "checks: it must be a list"),
    ({"checks": [{"calls": "rent"}]}, "checks 1: a check has exactly one of called"),
    ({"checks": [{"contains": ""}]}, "checks 1: it is empty"),
    ({"checks": [{"called": "rent", "args": {}}]}, "checks 1 args: this key has no meaning"),
    ({"checks": [{"matches": "(a"}]}, "not a regular expression"),
    ({"checks": [{"matches": "((a{999}){999}){999}"}]}, "repeats too much"),
    ({"checks": [{"called": "rent", "arguments": {"a": {"$matches": "["}}}]}, "not a regular expression"),
    ({"should_trigger": "perhaps"}, "should_trigger: it must be true or false"),
    ({"now": "03/04/2031"}, "is not a time such as"),
    ({"time_zone": "../Mars"}, "there is no time zone"),
    ({"history": [{"assistant": "Hello"}]}, "must start with one of the user's"),
    ({"expectations": ["a"], "assertions": ["b"]}, "keep one"),
]


@pytest.mark.parametrize(("change", "cause"), BROKEN)
def test_a_broken_case_names_the_file_the_case_and_the_cause_and_spares_the_rest(change, cause):
    files = file(GOOD, GOOD | {"id": 7, "name": "Large"} | change)
    (warning,) = parse_bundle(TEXT, files).warnings
    assert warning.message.startswith(f'evals/evals.json: Case {change.get("id", 7)} ("Large") cannot run: ')
    assert cause in warning.message
    assert len(cases(files)) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"evals": [\n{"id": 1,}]}', "at line 2"),
        (b'{"tests": []}', 'It must be {"evals"'),
        ('["é"]'.encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "nested"),
        (b" " * 2**21, "larger than 1 MiB"),
        (json.dumps([{"query": str(n), "should_trigger": True} for n in range(1001)]).encode(), "1,000 cases"),
        (b'[{"query": "Hi"}]', "should_trigger: it is missing"),
        (b'[{"should_trigger": true}]', "its query or prompt is missing"),
        (b" \n", "The file is empty"),
        (json.dumps([{"prompt": "a", "checks": [{"matches": "a"}] * 501}]).encode(), "500 patterns"),
    ],
    ids=range(10),
)
def test_a_broken_file_says_why(data, cause):
    (error,) = read_suite(SKILL, {CASES_PATH: data}).errors
    assert cause in error.message


def test_counts_side_by_side_are_no_burden():
    assert cases(file(GOOD | {"checks": [{"matches": r"\w{8}-\w{4}-\w{4}-\w{4}-\w{12}"}]}))


def test_a_case_that_cannot_pass_is_warned_of():
    files = file({"id": 1, "prompt": "a"}, GOOD | {"id": 2, "checks": [{"called": "pay"}], "files": [CASES_PATH]})
    nothing, tool, attached = (each.message for each in parse_bundle(TEXT, files).warnings)
    assert ("expects nothing" in nothing, '"pay"' in tool, "attaches" in attached) == (True, True, True)
    assert input_path("files/../evals.json", files) is None


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.sampled_from(["id", "prompt", "query", "checks", "history", "tool_results", "now", "files", "name"]),
        st.recursive(
            st.none() | st.booleans() | st.integers() | st.text(max_size=4),
            lambda inner: (
                st.lists(inner, max_size=2)
                | st.dictionaries(st.sampled_from(["kind", "called", "tool", "user", "arguments", "$matches"]), inner)
            ),
            max_leaves=6,
        ),
    )
)
def test_any_json_is_a_case_or_an_error(item):
    suite = read_suite(SKILL, file({"prompt": "Hi"} | item))
    assert len(suite.entries) + len(suite.errors) == 2


def test_a_slip_in_the_name_of_a_forbidden_tool_is_warned_of():
    files = file(GOOD | {"checks": [{"never_called": name} for name in ("rent_lockers", "Rent-Locker", "pay")]})
    (warning,) = parse_bundle(TEXT.replace("[rent]", "[rent_locker]"), files).warnings
    assert '"rent_lockers"' in warning.message


def test_editing_keeps_the_keys_of_other_tools_and_the_broken_cases():
    files = file(GOOD | {"tags": ["x"], "assertions": ["Old"]}, {"id": 2})
    entry = read_suite(SKILL, files).entries[1]
    files |= writing.with_changed(files, entry, case_from({"prompt": "New", "expectations": ["New"]}), "lockers")
    files |= writing.with_added(
        files, [case_from(GOOD), case_from({"prompt": "No", "should_trigger": False})], "lockers"
    )
    first, broken, added = json.loads(files[CASES_PATH])["evals"]
    assert (first, broken) == ({"id": 1, "tags": ["x"], "prompt": "New", "expectations": ["New"]}, {"id": 2})
    assert added == GOOD | {"id": 3}
    assert json.loads(files[TRIGGERS_PATH]) == [{"query": "No", "should_trigger": False}]


def test_a_trigger_that_gains_a_check_moves_to_the_cases():
    files = {TRIGGERS_PATH: b'[{"query": "Hi", "should_trigger": true}]'}
    files |= writing.with_changed(files, read_suite(SKILL, files).entries[1], case_from(GOOD), "lockers")
    assert (json.loads(files[TRIGGERS_PATH]), json.loads(files[CASES_PATH])["evals"]) == ([], [GOOD])


def test_an_import_is_whole_or_nothing_and_adds_nothing_twice():
    files, theirs = file(GOOD), file(GOOD, {"id": "1b", "prompt": "Two", "assertions": ["Kind"]})[CASES_PATH]
    changed, count = writing.with_imported(files, "theirs.json", theirs, cases(files), "lockers")
    assert (count, json.loads(changed[CASES_PATH])["evals"][1]) == (
        1,
        {"id": "1b", "prompt": "Two", "expectations": ["Kind"]},
    )
    with pytest.raises(SkillFileError, match=r"theirs\.json: Case 2 cannot run: prompt: it is missing"):
        writing.with_imported(files, "theirs.json", file(GOOD, {"id": 2})[CASES_PATH], [], "lockers")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("", True),
        ("title = the  DENTIST", True),
        ("title = dentist", False),
        ("title contains dentist\nguests: 2", True),
        ("title matches ^The\\b", True),
        ("title matches ^the", False),
        ('guests = "2"', True),
        ("guests = 3", False),
        ("private = 1", False),
        ("place contains a", False),
    ],
)
def test_expected_arguments(lines, expected):
    assert fits(from_lines(lines), {"title": "The dentist", "guests": 2, "private": True}) is expected


TYPED = st.text(' =:"\\\n1atrue{}$', max_size=6)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        TYPED, TYPED | st.integers() | st.lists(TYPED, max_size=2) | st.builds(lambda t: {"$contains": t}, TYPED)
    )
)
def test_arguments_come_back_from_a_form_as_they_went_in(arguments):
    assert from_lines(as_lines(arguments)) == arguments


def test_an_example_that_should_not_trigger_is_warned_of():
    denied = [{"query": each, "should_trigger": False} for each in ("i need a locker!", "I need a lock")]
    (warning,) = parse_bundle(TEXT, {TRIGGERS_PATH: json.dumps(denied).encode()}).warnings
    assert "is also one of its examples" in warning.message
