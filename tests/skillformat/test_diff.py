import random

from hypothesis import given
from hypothesis import strategies as st

from skillhub.skillformat import DiffLine, diff
from tests.skillformat.sources import repeatable

LINES = st.lists(st.sampled_from(["", "a", "b", "c", "d", "e\u2028f"]), max_size=14)


def assert_holds_both(old: list[str], new: list[str]) -> None:
    lines = diff("".join(f"{line}\n" for line in old), "".join(f"{line}\n" for line in new), context=len(old))
    if old == new:
        assert lines == []
        return
    assert [(line.old_number, line.text) for line in lines if line.kind != "added"] == list(enumerate(old, 1))
    assert [(line.new_number, line.text) for line in lines if line.kind != "removed"] == list(enumerate(new, 1))


def test_a_change_has_context_and_gaps_around_it() -> None:
    assert diff("a\nb\nc\nd\ne\n", "a\nb\nx\nd\ne\n", context=1) == [
        DiffLine("gap", None, None, ""),
        DiffLine("same", 2, 2, "b"),
        DiffLine("removed", 3, None, "c"),
        DiffLine("added", None, 3, "x"),
        DiffLine("same", 4, 4, "d"),
        DiffLine("gap", None, None, ""),
    ]


def test_line_ends_are_no_change() -> None:
    assert diff("a\nb\n", "a\r\nb") == []


def test_distant_changes_in_repetitive_text_stay_small() -> None:
    middle = "tick\ntock\n" * 5000
    lines = diff(f"a\n{middle}b\n", f"c\n{middle}d\n", context=0)
    assert [line.text for line in lines] == ["a", "c", "", "b", "d"]


def test_text_too_tangled_to_match_is_still_shown_whole() -> None:
    choose = random.Random(1).choices
    assert_holds_both(choose("ab", k=8000), choose("ab", k=8000))


@repeatable
@given(LINES, LINES)
def test_both_texts_can_be_read_from_their_diff(old: list[str], new: list[str]) -> None:
    assert_holds_both(old, new)
