import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.engine.prompt import DoesNotFit, fit, skill_block
from skillhub.providers import AssistantMessage, Call, UserMessage
from skillhub.skillformat import parse


def exchange(question, *results):
    calls = tuple(Call(str(at), "read", "{}") for at in range(len(results)))
    return [UserMessage(question), AssistantMessage("", calls, results)]


def size(prompt):
    texts = [text for each in prompt.messages for text in (each.text, *getattr(each, "results", ()))]
    return len((prompt.system + "".join(texts)).encode())


def test_line_breaks_in_a_description_do_not_break_the_block():
    skill = parse("---\nname: Bills\ndescription: |\n  Checks bills\n  twice.\n---\n- Add up.\n")
    assert skill_block(skill).split("\n") == [
        "=== ACTIVE SKILL: Bills ===",
        "Description: Checks bills twice.",
        "- Add up.",
        "=" * 36,
    ]


@pytest.mark.parametrize("letter", ["x", "汉"])
def test_a_small_window_clips_the_long_result_and_keeps_the_skill_and_question(letter):
    prompt, _ = fit("The skill", [], exchange("The question", "short", letter * 20_000), [exchange("Older")], 4096)
    short, long = prompt.messages[-1].results
    assert (prompt.system, prompt.messages[-2].text, short) == ("The skill", "The question", "short")
    assert long.endswith("the whole result has 20,000 characters.]")
    assert 8000 < size(prompt) <= 3 * 3072


def test_what_cannot_fit_a_known_window_is_refused_and_an_unknown_one_is_tried():
    long = [UserMessage("x" * 150_000)]
    with pytest.raises(DoesNotFit, match="4,096"):
        fit("", [], long, [], 4096)
    assert fit("", [], long, [exchange("Older")], None).prompt.messages == long


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.lists(st.lists(st.integers(0, 9000), max_size=3), min_size=1, max_size=12), st.integers(1024, 8000))
def test_history_is_the_newest_whole_exchanges_that_fit(lengths, window):
    current, *earlier = [exchange(f"q{at}", *("r" * n for n in each)) for at, each in enumerate(lengths)]
    prompt, _ = fit("system", [], current, earlier, window)
    questions, replies = prompt.messages[::2], prompt.messages[1::2]
    assert [each.text for each in reversed(questions)] == [f"q{at}" for at in range(len(questions))]
    assert [len(each.results) for each in reversed(replies)] == [len(each) for each in lengths[: len(questions)]]
    assert size(prompt) <= window * 3


def test_a_follow_up_to_a_long_paste_still_sees_its_ends_and_the_answer():
    last = [UserMessage("Summarise: " + "x" * 9000 + " The end."), AssistantMessage("A summary. " * 200)]
    prompt, forgets = fit("", [], [UserMessage("Shorter")], [last], 4096)
    paste, answer, _ = prompt.messages
    assert (paste.text[:10], paste.text[-8:], answer, forgets) == ("Summarise:", "The end.", last[1], True)
    assert size(prompt) <= 3 * 3072
    assert not fit("", [], [UserMessage("Shorter")], [last], None).forgets
