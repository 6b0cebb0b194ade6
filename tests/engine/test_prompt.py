import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillhub.engine.prompt import DoesNotFit, fit, skill_block
from skillhub.providers import AssistantMessage, Call, Image, UserMessage
from skillhub.skillformat import parse

PICTURE = Image("image/png", b"pixels")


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


@pytest.mark.parametrize("window", [4096, None])
def test_attached_text_is_clipped_to_fit_and_the_question_stays_whole(window):
    prompt, _ = fit("", [], [UserMessage("What is owed?", attached="bill.txt: " + "汉" * 500_000)], [], window)
    (message,) = prompt.messages
    assert message.whole_text.startswith("What is owed?\n\nbill.txt: 汉")
    assert message.whole_text.endswith("has 500,010 characters.]")
    assert 2 * (window or 32_000) < len(message.whole_text.encode()) < 3 * (window or 32_000)


def test_older_images_go_first_and_leave_their_text_behind():
    current, *earlier = [[UserMessage(f"q{at}", (PICTURE,), "read by OCR"), AssistantMessage("ok")] for at in range(9)]
    prompt, forgets = fit("", [], current, earlier, 8192)
    questions = prompt.messages[::2]
    assert [len(each.images) for each in questions] == [0] * 7 + [1, 1]
    assert [("not shown to you" in each.text, each.attached) for each in questions] == [
        (not each.images, "read by OCR") for each in questions
    ]
    assert not forgets


def test_an_image_takes_room_from_attached_text_but_never_makes_a_message_too_long():
    def fitted(text, images, attached=""):
        return fit("", [], [UserMessage(text, (PICTURE,) * images, attached)], [], 8192).prompt.messages[0]

    assert len(fitted("Look", 0, "x" * 99_999).attached) - len(fitted("Look", 1, "x" * 99_999).attached) == 4800
    assert len(fitted("Look", 10).images) == 3
    assert "7 attached images are not shown" in fitted("Look", 10).text
    assert fitted("x" * 17_000, 1).images == ()


@pytest.mark.parametrize(("image", "sent"), [(PICTURE, 20), (Image("image/png", bytes(3_000_000)), 4)])
def test_a_request_holds_no_more_images_than_services_take(image, sent):
    current, *earlier = [[UserMessage("Look", (image,))] for _ in range(30)]
    prompt, _ = fit("", [], current, earlier, 1_000_000)
    assert [len(each.images) for each in prompt.messages] == [0] * (30 - sent) + [1] * sent
