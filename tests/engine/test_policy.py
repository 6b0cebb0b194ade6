from dataclasses import replace

import pytest

from skillhub.engine.policy import Call, ChatFacts, Effects, Verdict, decide

PAGE = "https://news.example/today"
FETCH = Call(Effects(sends_out=True, origin="https://news.example", address=PAGE))
WRITE = Call(Effects(risky=True, sends_out=True, origin="https://mail.example"))
SEARCH_MAIL = Call(Effects(reads_private=True, sends_out=True, origin="https://mail.example"))
FRESH, AFTER_MAIL = ChatFacts(), ChatFacts(frozenset({"https://mail.example"}))
AFTER_BOTH = ChatFacts(AFTER_MAIL.private_origins | {"https://bank.example"})
ALLOWED = replace(WRITE, always_allowed=True)
SHELL = replace(ALLOWED, effects=Effects(risky=True, always_asks=True))
AFTER_A_PAGE = ChatFacts(holds_outside_text=True)

CASES = {
    "a listed read runs": (FETCH, FRESH, Verdict.RUN),
    "a write asks": (WRITE, FRESH, Verdict.ASK_RISKY),
    "a write to where the private data came from just asks": (WRITE, AFTER_MAIL, Verdict.ASK_RISKY),
    "a write elsewhere warns of the leak": (WRITE, AFTER_BOTH, Verdict.ASK_LEAK),
    "a fetch after private data asks": (FETCH, AFTER_MAIL, Verdict.ASK_LEAK),
    "an address the user typed opens": (FETCH, replace(AFTER_MAIL, known_addresses=frozenset({PAGE})), Verdict.RUN),
    "data may go back where it came from": (SEARCH_MAIL, AFTER_MAIL, Verdict.RUN),
    "but not once there is data from elsewhere": (SEARCH_MAIL, AFTER_BOTH, Verdict.ASK_LEAK),
    "a call with no arguments carries nothing": (replace(SEARCH_MAIL, has_arguments=False), AFTER_BOTH, Verdict.RUN),
    "a tool that sends nothing out runs": (Call(Effects()), AFTER_BOTH, Verdict.RUN),
    "an always allowed write runs": (ALLOWED, FRESH, Verdict.RUN),
    "unless the chat holds a stranger's text": (ALLOWED, AFTER_A_PAGE, Verdict.ASK_ANYWAY),
    "or it could pass private data on": (ALLOWED, AFTER_BOTH, Verdict.ASK_LEAK),
    "or it may do the same thing twice": (replace(ALLOWED, may_repeat=True), FRESH, Verdict.ASK_REPEAT),
    "or it runs a command": (SHELL, FRESH, Verdict.ASK_RISKY),
    "a stranger's text alone does not stop a read": (FETCH, AFTER_A_PAGE, Verdict.RUN),
}


@pytest.mark.parametrize(("call", "chat", "expected"), CASES.values(), ids=list(CASES))
def test_decide(call, chat, expected):
    assert decide(call, chat) is expected
