from dataclasses import replace

import pytest

from skillhub.providers import ContextExceeded, ProviderError, ToolSpec, UserMessage
from skillhub.providers.reader import ReplyReader
from tests.providers.wire import DONE, ENDPOINT, HELLO, events
from tests.support.protocols import Thought, Use

WITH_TOOLS = replace(HELLO, tools=[ToolSpec("find", "Finds.", {})])
CALL = {"type": "function_call", "call_id": "a", "name": "find", "arguments": "{}"}
COMPLETED = {"type": "response.completed", "response": {"usage": {"output_tokens": 5}}}


def read(body, **options):
    reader = ReplyReader(replace(ENDPOINT, api="responses", options=options), lambda _: None, {})
    reader.feed(body)
    return reader.close()


def item(stage, fields):
    return {"type": f"response.output_item.{stage}", "item": fields}


def test_a_remark_and_the_answer_are_kept_apart_and_go_back_with_their_phases(gpt):
    gpt.model.will_say("Let me see.", "It is tea.")
    reply = gpt.ask(HELLO)
    assert reply.text == "Let me see.\n\nIt is tea."
    gpt.ask(gpt.then(HELLO, reply, UserMessage("Sure?")))
    assert [each.get("phase") for each in gpt.model.requests[-1]["input"]] == [None, "commentary", "final_answer", None]


def test_reasoning_that_is_only_an_id_is_not_sent_back(gpt):
    gpt.model.encrypts = False
    gpt.model.will_say(Thought(), Use("find", {}))
    gpt.ask(gpt.then(WITH_TOOLS, gpt.ask(WITH_TOOLS)))
    assert (gpt.model.objections, gpt.model.results) == ([], ["ok"])


def test_reasoning_with_nothing_after_it_is_not_sent_back(gpt):
    gpt.model.will_say("Tea.", Thought())
    gpt.ask(gpt.then(HELLO, gpt.ask(HELLO), UserMessage("Sure?")))
    assert gpt.model.objections == []


@pytest.mark.parametrize(
    ("code", "kind", "cause"),
    [
        ("context_length_exceeded", ContextExceeded, "context window"),
        ("insufficient_quota", ProviderError, "out of quota"),
        ("rate_limit_exceeded", ProviderError, "rate-limiting"),
        ("invalid_prompt", ProviderError, "Because"),
    ],
)
def test_a_failed_response_and_an_error_event_name_their_cause(code, kind, cause):
    error = {"code": code, "message": "Because"}
    for failure in ({"type": "response.failed", "response": {"error": error}}, {"type": "error", **error}):
        with pytest.raises(kind, match=cause):
            read(events(item("done", CALL), failure))


def test_a_gateways_done_mark_does_not_make_a_cut_answer_whole():
    with pytest.raises(ProviderError, match="cut its answer off"):
        read(events(item("done", CALL)) + DONE)


def test_a_completed_response_runs_no_call_if_one_is_unfinished_or_the_limit_was_reached():
    whole = [item("added", CALL), item("done", CALL)]
    assert len(read(events(*whole, COMPLETED)).calls) == 1
    assert read(events(*whole, item("added", CALL), COMPLETED)).calls == ()
    assert read(events(*whole, COMPLETED), max_output_tokens=5).calls == ()


def test_a_refusal_and_a_message_without_deltas_are_shown():
    assert read(events({"type": "response.refusal.delta", "delta": "No."}, COMPLETED)).text == "No."
    message = {"type": "message", "content": [{"type": "output_text", "text": "Yes."}]}
    assert read(events(item("added", message), item("done", message), COMPLETED)).text == "Yes."
