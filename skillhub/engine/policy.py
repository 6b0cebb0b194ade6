"""Whether a tool call that the chat may make needs the user's word, or just runs."""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True, kw_only=True)
class Effects:
    """What one call would do."""

    risky: bool = False
    always_asks: bool = False  # "Always allow" is not on offer.
    writes: bool = False  # Repeating it may do it twice. It can be so even if the user chose not to be asked.
    in_order: bool = False  # Such calls of one step may depend on each other, so they run one by one.
    reads_private: bool = False
    returns_outside: bool = False  # Its result holds text that strangers wrote.
    sends_out: bool = False
    origin: str = ""  # Where it goes, and where its result comes from.
    address: str = ""  # The address that it opens, if that is all it sends.


@dataclass(frozen=True)
class Call:
    effects: Effects
    has_arguments: bool = True
    always_allowed: bool = False
    may_repeat: bool = False  # It writes, and an earlier call may have done the same.


@dataclass(frozen=True)
class ChatFacts:
    private_origins: frozenset[str] = frozenset()
    known_addresses: frozenset[str] = frozenset()  # The user typed them, or a search returned them.
    holds_outside_text: bool = False


class Verdict(Enum):
    ASK_RISKY = "risky"
    ASK_LEAK = "leak"
    ASK_REPEAT = "repeat"
    ASK_ANYWAY = "anyway"  # Always allowed, but a stranger's text may have prompted it.
    RUN = "run"


def decide(call: Call, chat: ChatFacts) -> Verdict:
    effects = call.effects
    sends_model_text = effects.sends_out and call.has_arguments and effects.address not in chat.known_addresses
    if sends_model_text and chat.private_origins - {effects.origin}:
        return Verdict.ASK_LEAK
    if call.may_repeat:
        return Verdict.ASK_REPEAT
    if not effects.risky:
        return Verdict.RUN
    if effects.always_asks or not call.always_allowed:
        return Verdict.ASK_RISKY
    return Verdict.ASK_ANYWAY if chat.holds_outside_text else Verdict.RUN
