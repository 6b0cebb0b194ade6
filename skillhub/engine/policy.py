"""Whether a tool call is refused, needs the user's word, or just runs."""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True, kw_only=True)
class Effects:
    """What one call would do."""

    risky: bool = False
    always_asks: bool = False  # "Always allow" is not on offer.
    writes: bool = False  # Repeating it may do it twice. It can be so even if the user chose not to be asked.
    reads_private: bool = False
    returns_outside: bool = False  # Its result holds text that strangers wrote.
    sends_out: bool = False
    origin: str = ""  # Where it goes, and where its result comes from.
    address: str = ""  # The address that it opens, if that is all it sends.


@dataclass(frozen=True)
class Call:
    listed: bool
    arguments_valid: bool = True
    has_arguments: bool = True
    effects: Effects = Effects()


@dataclass(frozen=True)
class ChatFacts:
    private_origins: frozenset[str] = frozenset()
    typed_addresses: frozenset[str] = frozenset()


class Verdict(Enum):
    REFUSE = "refuse"
    ASK_RISKY = "risky"
    ASK_LEAK = "leak"
    RUN = "run"


def decide(call: Call, chat: ChatFacts) -> Verdict:
    effects = call.effects
    if not (call.listed and call.arguments_valid):
        return Verdict.REFUSE
    sends_model_text = effects.sends_out and call.has_arguments and effects.address not in chat.typed_addresses
    if sends_model_text and chat.private_origins - {effects.origin}:
        return Verdict.ASK_LEAK
    return Verdict.ASK_RISKY if effects.risky else Verdict.RUN
