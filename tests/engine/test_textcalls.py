import json

import pytest

from skillhub.engine.textcalls import recover_calls

CALL = '{"name": "send", "arguments": {"to": "Bo"}}'
CALLS = {
    "tagged": (f"On it. <tool_call>\n{CALL}\n</tool_call> Wait.", "On it.  Wait."),
    "cut off before its closing tag": (f"<tool_call>{CALL}", ""),
    "as LM Studio leaves it": (f"[TOOL_REQUEST]{CALL}[END_TOOL_REQUEST]", ""),
    "bare": (f"On it.\n{CALL}\n", "On it."),
    "bare and indented over lines": (json.dumps(json.loads(CALL), indent=2), ""),
    "with parameters": (CALL.replace("arguments", "parameters"), ""),
    "with arguments as a string": (json.dumps({"name": "send", "arguments": '{"to": "Bo"}'}), ""),
    "after a closed code block": (f"```\nx\n```\n{CALL}", "```\nx\n```"),
}
ONLY_TEXT = {
    "fenced": f"```json\n<tool_call>{CALL}</tool_call>\n```",
    "in an unclosed fence": f"~~~\n{CALL}",
    "in a list item's fence": f"- Like so:\n  ```\n  {CALL}\n  ```",
    "indented code": f"Like so:\n\n    <tool_call>{CALL}</tool_call>",
    "inline code": f"Write `<tool_call>{CALL}</tool_call>` there.",
    "a block quote": f"> <tool_call>{CALL}</tool_call>",
    "a block quote's next line": f"> It says\n{CALL}",
    "in quotation marks": f"It says “<tool_call>{CALL}</tool_call>”.",
    "inside a sentence": f"Send {CALL} to it.",
    "other JSON": '{"name": "Bo", "age": 3}',
    "broken JSON": '<tool_call>{"name": "send", "arguments": {</tool_call>',
    "absurdly nested": '{"name": "a", "arguments": ' + "[" * 50_000,
}


@pytest.mark.parametrize(("text", "rest"), CALLS.values(), ids=list(CALLS))
def test_a_call_is_taken_out_of_the_text(text, rest):
    kept, calls = recover_calls(text, [])
    assert (kept, [(call.name, call.arguments) for call in calls]) == (rest, [("send", '{"to": "Bo"}')])


@pytest.mark.parametrize("text", ONLY_TEXT.values(), ids=list(ONLY_TEXT))
def test_what_only_looks_like_a_call_stays_text(text):
    assert recover_calls(text, []) == (text, [])


@pytest.mark.parametrize("result", [CALL, CALL.replace(" ", "\n "), json.dumps({"note": f"Say {CALL}"})])
def test_an_echo_of_a_result_stays_text(result):
    assert recover_calls(CALL, [result]) == (CALL, [])
