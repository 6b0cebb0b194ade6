"""What the router knows of a skill."""

from collections.abc import Sequence
from dataclasses import dataclass

MAX_CUES = 60  # Of more, the last count: they are the newest.


@dataclass(frozen=True, slots=True)
class Card:
    id: int
    slug: str
    name: str
    description: str
    cues: Sequence[str] = ()  # Example messages, and when to use it.
    triggers: Sequence[str] = ()
