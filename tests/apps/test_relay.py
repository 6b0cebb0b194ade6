import asyncio

from skillhub.chat import actions
from skillhub.chat.models import Turn
from skillhub.chat.relay import Relay, frame_seconds


def test_a_busy_process_sends_fewer_frames_within_bounds():
    assert [frame_seconds(answers) for answers in (1, 70, 10_000)] == [0.07, 0.1, 0.18]


def test_saving_drafts_costs_no_more_for_each_token_of_a_long_answer(ada):
    actions.send_message(actions.create_chat(actor=ada), "Hi")
    turn, second_of_text = Turn.objects.select_related("chat").get(), "word " * 50

    async def written_in(seconds):
        relay, written, saved = Relay(turn), 0, 0
        for _ in range(seconds):
            relay.add(second_of_text)
            if draft := relay.text_to_save:
                written, saved = written + len(draft), len(draft)
            relay.was_saved(draft)
            assert saved >= 0.98 * len(relay.text)
        relay.close()
        return written / len(relay.text)

    assert asyncio.run(written_in(2000)) < 55
